- change: site.yml > The version has its folder > mode changed
  reason: The task asks for no mode there.
