db_password: pepper-and-salt
