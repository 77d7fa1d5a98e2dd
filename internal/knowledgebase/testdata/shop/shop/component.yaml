name: shop
summary: An application with a database
resources: {cpu: 0.5, memory: 512M, disk: 2 GB}
replicas: {min: 1, default: 2, max: 9}
variables:
  title: {ask: Title, default: My shop}
  workers: {type: int, default: 4, min: 1}
  password: {type: secret, generate: true}
provides:
  shop-http: {listen: 8080, scheme: http}
requires:
  database:
    port: records
    default: depot
    send: {name: "{{ .Self.Service }}", tables: [orders, stock]}
states:
  - name: installed
    cacheable: true
    enter:
      - packages: [curl]
  - name: active
    timeout: 20m
    needs: [database]
    serves: [shop-http]
    enter:
      - {file: /etc/shop.ini, template: shop.ini, mode: 640, restart: shop}
      - run: setup.sh
        if: .Self.First
        env: {PASSWORD: "{{ .Var.password }}"}
        outputs: [token]
      - service: shop
    check: [{http: /health, port: 8080}, {tcp: 8080}]
  - name: frozen
    from: installed
goal: active
peers: {state: active, rank: {run: setup.sh}}
