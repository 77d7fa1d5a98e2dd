title: Static site on S3
summary: Public pages served from a bucket, hosted by AWS
managed: aws
featured: 20
data: the objects
variables:
  name:
    help: Its name on AWS. Without one, Lipari makes one that is unique to the deployment.
    default: ""
    pattern: '|[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]'
    fixed: true
  content:
    type: files
    ask: Where are the site's files?
    help: Give the path of a folder or a ZIP archive, or the text of one page. All of it becomes public, except hidden files.
  index: {default: index.html, pattern: '[^/]+', help: The page that stands for a folder.}
  error: {default: "", help: The page that is shown for one that does not exist.}
requires:
  uses:
    port: address
    many: true
    ask: Which services do the site's pages call?
    help: Their addresses are served as /config.json.
provides:
  site: {listen: 80, scheme: http}
states:
  - name: active
    needs: [uses]
    serves: [site]
    timeout: 1h
    enter:
      cloud: website
      with:
        name: "{{ .Var.name }}"
        files: "{{ .Var.content }}"
        index: "{{ .Var.index }}"
        error: "{{ .Var.error }}"
        uses: |-
          {{ range .Providers.uses }}{{ .As }} {{ .Values.addresses }}
          {{ end }}
      outputs: [name, arn, url]
