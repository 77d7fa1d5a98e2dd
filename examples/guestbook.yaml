# Your own program, with a database. Change a file in ./guestbook and run "lipari up" again for a new release.
name: guestbook
services:
  app:
    use: [postgresql]
    set:
      source: ./guestbook
      packages: [python3-psycopg2, gunicorn]
      build: python3 -m compileall -q .
      migrate: ./manage.py migrate
      start: gunicorn --bind 127.0.0.1:$PORT --threads 4 web:application
      health: /health
      environment:
        GREETING: Welcome
      workers:
        counter: ./manage.py count
      jobs:
        export: every 1h ./manage.py export
      persistent: [exports]
