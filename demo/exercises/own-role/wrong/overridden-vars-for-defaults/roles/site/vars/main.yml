site_greeting: Welcome
