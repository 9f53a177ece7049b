user { 'appuser': ensure => present }
file { '/opt/app': ensure => directory,
  owner => 'appuser', mode => '0755' }
file { '/opt/app/app.conf':
  mode => '0644', content =>
  "port=8080\nworkers=2\ntimeout=30\n" }
