//! Makes the inputs that no public data supplies.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use crdvet_document::{Tree, to_yaml};
use crdvet_testkit::files_below;
use crdvet_testkit::mutate::mutate;
use serde_json::{Value, json};

/// Valid objects, all different: in each file one Gateway, and HTTPRoutes of two rules that use it.
pub fn gateway_objects(folder: &Path, files: usize, per_file: usize) -> Result<()> {
    fs::create_dir_all(folder)?;
    for file in 0..files {
        let objects =
            (0..per_file).map(|index| if index == 0 { gateway(file) } else { route(file, index) });
        let documents: Vec<_> = objects.map(|object| to_yaml(&object)).collect();
        fs::write(folder.join(format!("team-{file}.yaml")), documents.join("---\n"))?;
    }
    Ok(())
}

/// A `List` of HTTPRoutes as kubectl prints it, of at least this size.
pub fn route_dump(file: &Path, bytes: usize) -> Result<()> {
    let mut out = BufWriter::new(fs::File::create(file)?);
    out.write_all(b"apiVersion: v1\nitems:\n")?;
    let mut written = 0;
    for index in 0.. {
        let item = to_yaml(&json!([route(index / 10, index % 10)]));
        out.write_all(item.as_bytes())?;
        written += item.len();
        if written >= bytes {
            break;
        }
    }
    out.write_all(b"kind: List\n")?;
    Ok(out.flush()?)
}

fn gateway_object(kind: &str, team: usize, name: &str, spec: Value) -> Value {
    let metadata =
        json!({"name": name, "namespace": format!("team-{team}"), "labels": {"app": name}});
    json!({"apiVersion": "gateway.networking.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec})
}

fn gateway(team: usize) -> Value {
    let https = json!({
        "name": "https", "port": 443, "protocol": "HTTPS", "hostname": format!("*.team-{team}.example.com"),
        "tls": {"certificateRefs": [{"name": "certificate"}]},
    });
    let listeners = json!([{"name": "http", "port": 80, "protocol": "HTTP"}, https]);
    gateway_object(
        "Gateway",
        team,
        "edge",
        json!({"gatewayClassName": "shared", "listeners": listeners}),
    )
}

fn route(team: usize, index: usize) -> Value {
    let name = format!("shop-{index}");
    let header = json!({"type": "RequestHeaderModifier", "requestHeaderModifier": {"set": [{"name": "X-Shop", "value": name}]}});
    let rules = json!([
        {
            "matches": [{"path": {"type": "PathPrefix", "value": format!("/api/v{index}")}}],
            "filters": [header],
            "backendRefs": [{"name": format!("{name}-api"), "port": 8080}],
        },
        {"backendRefs": [{"name": name, "port": 80}]},
    ]);
    let hostnames = [format!("{name}.team-{team}.example.com")];
    gateway_object(
        "HTTPRoute",
        team,
        &name,
        json!({"parentRefs": [{"name": "edge"}], "hostnames": hostnames, "rules": rules}),
    )
}

/// A copy of a folder of CRDs with one seeded mutation in each, written anew, so that no text is shared.
pub fn mutated_copy(from: &Path, to: &Path) -> Result<()> {
    for (seed, file) in (0..).zip(files_below(from)) {
        let tree = Tree::read(fs::read(&file)?);
        let mut crd = tree
            .documents()
            .next()
            .with_context(|| format!("{} is empty", file.display()))?
            .to_value();
        mutate(&mut crd, seed);
        let path = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(path.parent().unwrap_or(to))?;
        fs::write(path, to_yaml(&crd))?;
    }
    Ok(())
}
