//! What the packs tell `--deny data-loss`: which types hold data, and which updates delete it.

use serde_json::{Value, json};
use tfsift::Deny;

use crate::support::*;

const TABLE: &str = include_str!("../../data/schema-facts.tsv");

const REFUSED: bool = true;
const PASSES: bool = false;

fn is_refused(plan: &Value) -> bool {
    let mut report = sift(plan).0;
    report.deny(&[Deny::DataLoss], &[]);
    report.denied().next().is_some()
}

/// The table knows a type only by its provider, so the plan names the one that the table has for this prefix.
fn destroy(type_name: &str, before: Value) -> Value {
    let mut entry = entry(&format!("{type_name}.main"), &["delete"], before, Value::Null);
    let ending = format!("/{}", type_name.split('_').next().unwrap());
    if let Some(source) = sources().find(|source| source.ends_with(&ending)) {
        entry["provider_name"] = json!(format!("registry.terraform.io/{source}"));
    }
    plan([entry])
}

fn sources() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter_map(|line| line.strip_prefix('@')?.split(['\t', ' ']).next())
}

/// `value` at a dotted path, each name on the way being a list of one block.
fn nested(path: &str, value: Value) -> Value {
    match path.split_once('.') {
        Some((block, rest)) => json!({block: [nested(rest, value)]}),
        None => json!({path: value}),
    }
}

#[test]
fn a_destroy_is_judged_by_its_type() {
    for (type_name, expected) in [
        ("archive_file", PASSES),
        ("auth0_client", REFUSED),
        ("auth0_prompt_custom_text", PASSES),
        ("aws_cloudcontrolapi_resource", REFUSED),
        ("aws_cognito_user", REFUSED),
        ("aws_iam_access_key", REFUSED),
        ("aws_iam_role", PASSES),
        ("aws_instance", REFUSED),
        ("aws_route53domains_domain", REFUSED),
        ("aws_s3_bucket_policy", PASSES),
        ("aws_type_of_a_later_version", REFUSED),
        ("awscc_ec2_instance", REFUSED),
        ("awscc_iam_role", PASSES),
        ("azapi_update_resource", PASSES),
        ("azuread_group_member", PASSES),
        ("azuread_user", REFUSED),
        ("azurerm_data_factory", REFUSED),
        ("azurerm_linux_virtual_machine", REFUSED),
        ("azurerm_role_assignment", PASSES),
        ("azurerm_subscription_template_deployment", REFUSED),
        ("cloudflare_dns_record", PASSES),
        ("cloudflare_workers_script", REFUSED),
        ("consul_acl_policy", PASSES),
        ("consul_key_prefix", REFUSED),
        ("databricks_job", PASSES),
        ("databricks_secret", REFUSED),
        ("datadog_api_key", REFUSED),
        ("datadog_monitor", PASSES),
        ("docker_network", PASSES),
        ("docker_volume", REFUSED),
        ("fastly_alert", PASSES),
        ("github_branch", REFUSED),
        ("github_branch_protection", PASSES),
        ("gitlab_project", REFUSED),
        ("gitlab_project_hook", PASSES),
        ("google_compute_firewall", PASSES),
        ("google_compute_instance", REFUSED),
        ("google_firebase_database_instance", REFUSED),
        ("google_storage_bucket_iam_member", PASSES),
        ("grafana_dashboard", PASSES),
        ("grafana_user", REFUSED),
        ("helm_release", REFUSED),
        ("keycloak_generic_protocol_mapper", PASSES),
        ("keycloak_realm", REFUSED),
        ("kubernetes_deployment_v1", PASSES),
        ("local_file", PASSES),
        ("mongodbatlas_database_user", REFUSED),
        ("newrelic_alert_policy", PASSES),
        ("null_resource", PASSES),
        ("oci_core_instance", REFUSED),
        ("oci_core_subnet", PASSES),
        ("pagerduty_escalation_policy", PASSES),
        ("pagerduty_user", REFUSED),
        ("postgresql_database", REFUSED),
        ("postgresql_grant", PASSES),
        ("rancher2_cluster_v2", REFUSED),
        ("random_password", REFUSED),
        ("random_pet", PASSES),
        ("snowflake_execute", REFUSED),
        ("snowflake_grant_account_role", PASSES),
        ("time_sleep", PASSES),
        ("tls_private_key", REFUSED),
        ("tls_self_signed_cert", PASSES),
        ("vault_auth_backend", REFUSED),
        ("vault_policy", PASSES),
        ("vsphere_resource_pool", PASSES),
    ] {
        assert_eq!(is_refused(&destroy(type_name, json!({"id": "a"}))), expected, "{type_name}");
    }
}

#[test]
fn a_destroy_is_judged_by_its_values() {
    let manifest = |api_version: &str, kind: &str| json!({"manifest": {"apiVersion": api_version, "kind": kind}});
    let azure = |name: &str| json!({"type": format!("Microsoft.{name}@2024-01-01")});
    for (type_name, before, expected) in [
        ("aws_s3_bucket_versioning", nested("versioning_configuration.status", json!("Enabled")), REFUSED),
        ("aws_s3_bucket_versioning", nested("versioning_configuration.status", json!("Suspended")), PASSES),
        ("aws_s3_bucket_lifecycle_configuration", nested("rule.expiration.days", json!(30)), PASSES),
        ("aws_s3_object", json!({"force_destroy": false}), PASSES),
        ("aws_sns_topic", json!({"archive_policy": ""}), PASSES),
        ("aws_sns_topic", json!({"archive_policy": r#"{"MessageRetentionPeriod": "30"}"#}), REFUSED),
        ("azapi_resource", azure("Storage/storageAccounts"), REFUSED),
        ("azapi_resource", azure("Storage/storageAccounts/managementPolicies"), PASSES),
        ("azapi_resource", azure("Network/dnsZones"), REFUSED),
        ("azapi_resource", azure("Network/dnsZones/A"), PASSES),
        ("azapi_resource", azure("Resources/deployments"), REFUSED),
        ("azapi_resource_action", json!({"when": "apply"}), PASSES),
        ("azapi_resource_action", json!({"when": "destroy"}), REFUSED),
        ("azurerm_storage_blob", json!({"type": "Block"}), PASSES),
        ("azurerm_storage_blob", json!({"type": "Page"}), REFUSED),
        ("google_cloud_run_v2_service", json!({"deletion_protection": false}), PASSES),
        ("google_compute_instance_group_manager", json!({"stateful_disk": []}), PASSES),
        ("google_compute_instance_group_manager", nested("stateful_disk.device_name", json!("data")), REFUSED),
        ("google_project_service", json!({"disable_on_destroy": false}), PASSES),
        ("google_project_service", json!({"disable_on_destroy": true}), REFUSED),
        ("kubectl_manifest", json!({"api_version": "apps/v1", "kind": "Deployment"}), PASSES),
        ("kubectl_manifest", json!({"api_version": "v1", "kind": "Namespace"}), REFUSED),
        ("kubernetes_manifest", manifest("v1", "PersistentVolumeClaim"), REFUSED),
        ("kubernetes_manifest", manifest("v1", "Service"), PASSES),
        ("kubernetes_manifest", manifest("acme.example/v1", "Service"), REFUSED),
        ("kubernetes_manifest", manifest("postgresql.cnpg.io/v1", "Cluster"), REFUSED),
        ("postgresql_role", json!({"login": false}), PASSES),
        ("postgresql_role", json!({"login": true}), REFUSED),
    ] {
        let plan = destroy(type_name, before);
        assert_eq!(is_refused(&plan), expected, "{plan}");
    }
}

/// Each row is refused, and passes the other way round.
#[test]
fn an_update_that_keeps_less_is_refused() {
    let columns = |names: &[&str]| Value::from_iter(names.iter().map(|name| json!({"name": name})));
    let schema = |columns: Value| json!(columns.to_string());
    let record = |names| schema(json!([{"name": "address", "fields": columns(names)}]));
    let images = |count: u32| json!({"rules": [{"rulePriority": 1, "selection": {"countNumber": count}}]}).to_string();
    let blob_age = "rule.actions.base_blob.delete_after_days_since_modification_greater_than";
    let scaled = "spec.persistent_volume_claim_retention_policy.when_scaled";
    for (type_name, path, more, less) in [
        ("aws_cloudwatch_log_group", "retention_in_days", json!(3653), json!(1)),
        ("aws_cloudwatch_log_group", "retention_in_days", json!(0), json!(3653)),
        ("aws_db_instance", "backup_retention_period", json!(7), json!(0)),
        ("aws_dynamodb_table", "point_in_time_recovery.enabled", json!(true), json!(false)),
        ("aws_dynamodb_table", "ttl.enabled", json!(false), json!(true)),
        ("aws_ecr_lifecycle_policy", "policy", json!(images(30)), json!(images(3))),
        ("aws_kinesis_stream", "retention_period", json!(168), json!(24)),
        ("aws_s3_bucket_lifecycle_configuration", "rule.expiration", json!([]), json!([{"days": 30}])),
        ("aws_s3_bucket_versioning", "versioning_configuration.status", json!("Enabled"), json!("Suspended")),
        ("aws_sqs_queue", "message_retention_seconds", json!(345_600), json!(60)),
        ("awscc_logs_log_group", "retention_in_days", json!(null), json!(7)),
        ("azurerm_backup_policy_vm", "retention_daily.count", json!(30), json!(7)),
        ("azurerm_cosmosdb_sql_container", "default_ttl", json!(-1), json!(3600)),
        ("azurerm_kusto_database", "soft_delete_period", json!("P365D"), json!("P31D")),
        ("azurerm_log_analytics_workspace", "retention_in_days", json!(730), json!(30)),
        ("azurerm_storage_account", "blob_properties.delete_retention_policy", json!([{"days": 7}]), json!([])),
        ("azurerm_storage_management_policy", blob_age, json!(-1), json!(90)),
        ("databricks_sql_table", "column", columns(&["id", "total"]), columns(&["id"])),
        ("datadog_logs_index", "retention_days", json!(30), json!(15)),
        ("google_bigquery_table", "schema", schema(columns(&["id", "total"])), schema(columns(&["id"]))),
        ("google_bigquery_table", "schema", record(&["city", "street"]), record(&["street"])),
        ("google_bigquery_table", "time_partitioning.expiration_ms", json!(0), json!(86_400_000)),
        ("google_firestore_field", "ttl_config", json!([]), json!([{"state": "ACTIVE"}])),
        ("google_pubsub_subscription", "message_retention_duration", json!("604800s"), json!("600s")),
        ("google_sql_database_instance", "settings.backup_configuration.enabled", json!(true), json!(false)),
        ("google_storage_bucket", "lifecycle_rule", json!([]), json!([{"action": [{"type": "Delete"}]}])),
        ("google_storage_bucket", "lifecycle_rule.condition.age", json!(365), json!(30)),
        ("kubernetes_stateful_set_v1", scaled, json!("Retain"), json!("Delete")),
        ("mongodbatlas_advanced_cluster", "pit_enabled", json!(true), json!(false)),
        ("oci_logging_log", "retention_duration", json!(180), json!(30)),
        ("oci_objectstorage_bucket", "versioning", json!("Enabled"), json!("Suspended")),
        ("snowflake_database", "data_retention_time_in_days", json!(90), json!(1)),
        ("snowflake_table", "column", columns(&["ID", "TOTAL"]), columns(&["ID"])),
        ("vault_kv_secret_backend_v2", "max_versions", json!(10), json!(2)),
    ] {
        let (more, less) = (nested(path, more), nested(path, less));
        assert!(is_refused(&update(type_name, more.clone(), less.clone())), "{type_name}: {more} -> {less}");
        assert!(!is_refused(&update(type_name, less.clone(), more.clone())), "{type_name}: {less} -> {more}");
    }
}

/// With no rule every destroy is refused, so one that passes shows that the provider was judged.
#[test]
fn every_provider_in_the_table_is_judged() {
    for provider in TABLE.split('@').skip(1) {
        let mut names = provider.lines().map(|line| line.split('\t').next().unwrap());
        let source = names.next().unwrap();
        // Its one type, a release, may hold anything.
        if source == "hashicorp/helm" {
            continue;
        }
        let mut types = names.filter(|name| !name.starts_with("data."));
        assert!(types.any(|name| !is_refused(&destroy(name, json!({"id": "a"})))), "{source} has no judgement");
    }
}

#[test]
fn an_edit_whose_reach_the_plan_does_not_show_is_refused() {
    let filtered = |filter: Value| json!({"rule": [{"id": "a", "filter": filter, "expiration": [{"days": 30}]}]});
    let expiry = |after| {
        is_refused(&update("aws_s3_bucket_lifecycle_configuration", filtered(json!([{"prefix": "tmp/"}])), after))
    };
    assert!(expiry(filtered(json!([{"prefix": ""}]))) && expiry(filtered(json!([]))) && expiry(filtered(json!("?"))));
    assert!(!expiry(filtered(json!([{"prefix": "tmp/", "tag": []}]))) && !expiry(json!({"rule": []})));

    let template = |text: &str| json!({"template_body": text});
    let stack = |after| {
        is_refused(&update("aws_cloudformation_stack", template(r#"{"Resources":{"Table":{}}}"#), template(after)))
    };
    assert!(stack(r#"{"Resources":{}}"#) && stack("Resources: {}") && !stack(r#"{ "Resources": { "Table": {} } }"#));
}
