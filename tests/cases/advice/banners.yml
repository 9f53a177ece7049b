role-loose-pattern: role_checked also starts with role
moved-flag-removed-only-on-web: every other host needs
