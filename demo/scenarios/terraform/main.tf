terraform {
  required_providers {
    local = {
      source = "registry.terraform.io/hashicorp/local"
    }
  }
}

# In a cloud these would be the machines that this same file creates.
locals {
  roles = { node1 = "web", node2 = "web", node3 = "db" }
}

resource "local_file" "inventory" {
  filename = "inventory.ini"
  content  = join("", [for node, role in local.roles : "${node} role=${role}\n"])
}
