beacon_text: Alive
beacon_port: "8090"
