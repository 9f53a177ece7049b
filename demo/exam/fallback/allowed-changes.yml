- change: site.yml > Begin the maintenance > mode changed
  reason: The task asks for no mode there.
- change: site.yml > The status is written > mode changed
  reason: The task asks for no mode there.
- change: site.yml > Run the upgrade > changed_when left out
  reason: A command reports a change anyway.
- change: site.yml > Run the rollback > changed_when left out
  reason: A command reports a change anyway.
