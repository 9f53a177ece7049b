appuser:
  user.present

/opt/app:
  file.directory:
    - user: appuser
    - mode: "0755"

/opt/app/app.conf:
  file.managed:
    - mode: "0644"
    - contents: |
        port=8080
        workers=2
        timeout=30
