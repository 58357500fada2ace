terraform {
  required_providers {
    databricks = { source = "databricks/databricks" }
  }
}

variable "concurrency" {
  default = 2
}

data "databricks_current_user" "me" {}

resource "databricks_query" "read_shops" {
  display_name = "read_shops"
  warehouse_id = "default"
  query_text   = "SELECT shop FROM VALUES ('Kobe'), ('Oslo') AS shops(shop)"
}

resource "databricks_notebook" "pack" {
  path           = "${data.databricks_current_user.me.home}/bakery/pack"
  language       = "SQL"
  content_base64 = base64encode("INSERT INTO packed VALUES (:shop)")
}

resource "databricks_job" "packing" {
  name = "packing"

  # The provider wants them in the order of their keys.
  task {
    task_key = "each_shop"
    depends_on {
      task_key = "read_shops"
    }
    for_each_task {
      inputs      = "{{tasks.read_shops.output.rows}}"
      concurrency = var.concurrency
      task {
        task_key = "pack"
        notebook_task {
          notebook_path   = databricks_notebook.pack.path
          base_parameters = { shop = "{{input.shop}}" }
        }
      }
    }
  }

  task {
    task_key = "read_shops"
    sql_task {
      warehouse_id = "default"
      query {
        query_id = databricks_query.read_shops.id
      }
    }
  }
}

resource "databricks_permissions" "packing" {
  job_id = databricks_job.packing.id
  access_control {
    group_name       = "users"
    permission_level = "CAN_VIEW"
  }
}

output "job_id" {
  value = databricks_job.packing.id
}
