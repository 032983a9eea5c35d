//! `--render` opens no connection. Every address here is that of the test's own listener.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::charts::chart_with;
use crate::support::{Scratch, assert_says, faulty_pump_crd};

/// Counts the connections to a loopback port, and closes each at once.
struct Listener {
    port: u16,
    connections: Arc<AtomicUsize>,
}

impl Listener {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, connections) = (listener.local_addr().unwrap().port(), Arc::default());
        let counter: Arc<AtomicUsize> = Arc::clone(&connections);
        std::thread::spawn(move || {
            for _connection in listener.incoming() {
                counter.fetch_add(1, Ordering::SeqCst);
            }
        });
        Self { port, connections }
    }

    fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }

    /// Audits a chart and kustomizations that name this listener, and gives what is printed.
    fn audit_what_names_it(&self, host: &str) -> Vec<String> {
        let url = format!("http://{host}:{}", self.port);
        let chart = chart_with("{{ .Files.Get \"pump.txt\" }}\n");
        chart.write("chart/pump.txt", faulty_pump_crd());
        chart.write("chart/values.schema.json", format!(r#"{{"$schema": "{url}/meta.json"}}"#));
        let mut outputs = vec![chart.expect(1, "audit --render chart/Chart.yaml")];
        assert_says(&outputs[0], "observed-generation-type");
        for (key, address) in [
            ("bases", format!("{url}/crds.yaml")),
            ("bases", format!("{url}/team/pumps.git//base?ref=v1")),
            ("components", format!("{url}/team/pumps.git//part?ref=v1")),
            ("bases", format!("ssh://git@{host}:{}/team/pumps//base", self.port)),
            ("patchesStrategicMerge", format!("{url}/patch.yaml")),
            ("Transformers", format!("{url}/labels.yaml")),
        ] {
            let kustomization = format!("resources: [a.yaml]\n{key}: ['{address}']\n");
            let files = [("kustomization.yaml", &*kustomization), ("a.yaml", &faulty_pump_crd())];
            let printed = Scratch::with(&files).expect(1, "audit --render");
            assert_says(
                &printed,
                &format!("warning[render/failed]: this was not built, since it loads `{address}`"),
            );
            assert_says(&printed, "observed-generation-type");
            outputs.push(printed);
        }
        outputs
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn nothing_is_fetched() {
    let listener = Listener::start();
    let outputs = listener.audit_what_names_it("127.0.0.1");
    assert_eq!(listener.connections(), 0);
    assert!(outputs.iter().all(|printed| !printed.contains("denied sockets")));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn without_seccomp_the_proxy_settings_hold_and_a_notice_names_the_gap() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let listener = Listener::start();
    let as_on_a_kernel_without_seccomp = || {
        let filter = SeccompFilter::new(
            [(libc::SYS_seccomp, vec![])].into(),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::ENOSYS as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        // Go exempts only the lower-case name from the proxy, so this one stands for another machine.
        for printed in listener.audit_what_names_it("LOCALHOST") {
            assert_says(&printed, "could not be denied sockets");
        }
        assert_eq!(listener.connections(), 0);
        let kustomization = format!("resources: ['http://127.0.0.1:{}/a.yaml']\n", listener.port);
        Scratch::with(&[("kustomization.yaml", &kustomization)]).run(&["audit", "--render"]);
        assert_ne!(listener.connections(), 0, "the listener must be able to hear kustomize");
    };
    std::thread::scope(|scope| scope.spawn(as_on_a_kernel_without_seccomp).join().unwrap());
}
