- change: roles/beacon/tasks/main.yml > The folder exists > mode changed
  reason: The task asks for no mode there.
- change: roles/beacon/tasks/main.yml > The page is written > mode changed
  reason: The task asks for no mode there.
- change: roles/beacon/tasks/main.yml > The unit is installed > mode changed
  reason: The task asks for no mode there.
