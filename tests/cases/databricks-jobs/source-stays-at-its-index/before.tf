resource "databricks_job" "j" {
  name = "j"
  dynamic "task" {
    for_each = ["a", "b"]
    content {
      task_key = task.value
      notebook_task {
        notebook_path = "/n/${task.value}"
        source        = task.value == "a" ? "GIT" : null
      }
    }
  }
}
