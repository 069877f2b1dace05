resource "google_storage_bucket" "logs" {
  name                        = "${var.project_id}-${var.name}-logs"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age = var.log_days
    }
  }
}

resource "google_storage_bucket_iam_member" "logs" {
  for_each = { worker = "roles/storage.objectUser", dagster = "roles/storage.objectViewer" }
  bucket   = google_storage_bucket.logs.name
  role     = each.value
  member   = google_service_account.pods[each.key].member
}

# dagster-gcp first asks whether the bucket exists.
resource "google_storage_bucket_iam_member" "see_bucket" {
  for_each = google_service_account.pods
  bucket   = google_storage_bucket.logs.name
  role     = "roles/storage.legacyBucketReader"
  member   = each.value.member
}
