site_greeting: Welcome
site_root: /srv/www/{{ site_name }}
