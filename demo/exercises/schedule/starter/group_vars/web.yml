backup_hour: 2
