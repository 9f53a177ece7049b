region: north
role: spare
workers: 2
