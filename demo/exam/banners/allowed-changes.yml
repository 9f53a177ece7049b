- change: site.yml > The banner is written > mode changed
  reason: The task asks for no mode there.
- change: site.yml > A database has the flag > mode changed
  reason: The task asks for no mode there.
