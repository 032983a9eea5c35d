//! Each case is the body of a `main`, with the needs that it must give. The cases are model-written.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_deploy::workload::Workload;
use crdvet_deploy::written::WordReader;
use crdvet_document::Tree;
use crdvet_gosource::{Dependencies, Program};
use crdvet_permissions::{Cause, Need, ProgramAccess, ResourceName};

const PRELUDE: &str = r#"package main
import (
    "flag"
    "os"
    "example.org/hooks"
    "github.com/spf13/cobra"
    appsv1 "k8s.io/api/apps/v1"
    corev1 "k8s.io/api/core/v1"
    metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
    "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
    "k8s.io/apimachinery/pkg/runtime/schema"
    "k8s.io/client-go/dynamic"
    "k8s.io/client-go/informers"
    "k8s.io/client-go/kubernetes"
    "k8s.io/client-go/rest"
    "k8s.io/client-go/tools/clientcmd"
    ctrl "sigs.k8s.io/controller-runtime"
    "sigs.k8s.io/controller-runtime/pkg/client"
    "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
    "sigs.k8s.io/controller-runtime/pkg/metrics/filters"
    "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)
func main() {
    config := ctrl.GetConfigOrDie()
    mgr, _ := ctrl.NewManager(config, ctrl.Options{})
    c, kube := mgr.GetClient(), kubernetes.NewForConfigOrDie(config)
"#;

fn shown(need: &Need) -> String {
    let (ResourceName::Kind(name) | ResourceName::Plural(name)) = &need.resource.name;
    let part = need.subresource.as_ref().map(|part| format!("/{part}")).unwrap_or_default();
    let verbs: Vec<_> = need.verbs.iter().map(|verb| verb.as_str()).collect();
    format!("{} {name}{part}", verbs.join(","))
}

/// `code` ends `main` with a line `}` if more declarations follow. A call that is not understood shows as `?`.
#[track_caller]
fn check_in(container: &str, code: &str, expected: &[&str]) {
    let end = if code.contains("\n}\n") { "" } else { "\n}\n" };
    let files = [
        ("go.mod", "module example.com/a".to_owned()),
        ("main.go", format!("{PRELUDE}{code}{end}")),
    ];
    let files = BTreeMap::from(files.map(|(name, text)| (name.to_owned(), text)));
    let package = Program::new(&files, Dependencies::Unread).package("").unwrap();
    assert!(package.is_whole(), "{:?}", package.files[0].fault);
    let tree = Tree::read(format!("containers: [{{{container}}}]").into_bytes());
    let workload = Workload::read(WordReader::default(), tree.document(0).unwrap());
    let access = ProgramAccess::of(&[package]);
    let needs = access.map(|access| access.needs_in(&workload.containers[0])).unwrap_or_default();
    let required = needs.needs.iter().filter(|need| need.cause != Cause::Incidental).map(shown);
    let found: BTreeSet<_> =
        required.chain(needs.unknown_calls.iter().map(|_| "?".into())).collect();
    assert_eq!(
        found,
        expected.iter().map(|need| need.to_string()).collect(),
        "{container}: {code}"
    );
}

#[track_caller]
fn check(code: &str, expected: &[&str]) {
    check_in("", code, expected);
}

#[test]
fn a_read_needs_what_its_client_does() {
    check("c.Get(ctx, key, &corev1.Pod{})", &["list,watch Pod"]);
    check("var pods corev1.PodList\nmgr.GetAPIReader().List(ctx, &pods)", &["list Pod"]);
    check(
        "d, _ := client.New(config, client.Options{})\nd.Get(ctx, key, new(corev1.Pod))",
        &["get Pod"],
    );
    check(
        "u := &unstructured.Unstructured{}\nu.SetGroupVersionKind(schema.GroupVersionKind{Group: \"a.b\", Kind: \"Tap\"})\nc.Get(ctx, key, u)",
        &["get Tap"],
    );
}

#[test]
fn watches_and_writes() {
    check(
        "ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Owns(&corev1.Secret{})\nmgr.GetFieldIndexer().IndexField(ctx, &corev1.Node{}, f, g)",
        &["list,watch Pod", "list,watch Secret", "list,watch Node"],
    );
    check("c.Status().Patch(ctx, &corev1.Pod{}, p)", &["patch Pod/status"]);
    check("c.SubResource(\"eviction\").Create(ctx, &corev1.Pod{}, e)", &["create Pod/eviction"]);
    check("c.DeleteAllOf(ctx, &corev1.Pod{})", &["deletecollection Pod"]);
    check("c.Patch(ctx, &corev1.Pod{}, client.Apply)", &["patch Pod", "create Pod"]);
    check(
        "controllerutil.CreateOrPatch(ctx, c, &corev1.Pod{}, f)",
        &["list,watch Pod", "create,patch Pod"],
    );
}

#[test]
fn clientsets_informers_and_recorders() {
    check("kube.AppsV1().Deployments(n).UpdateStatus(ctx, d, o)", &["update deployments/status"]);
    check(
        "kube.CoreV1().RESTClient().Post().Resource(\"pods\").Name(n).SubResource(\"exec\")",
        &["create pods/exec"],
    );
    check(
        "informers.NewSharedInformerFactory(kube, 0).Core().V1().Pods().Lister()",
        &["list,watch pods"],
    );
    check(
        "dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Group: \"a.b\", Resource: \"taps\"}).Namespace(n).Delete(ctx, n, o)",
        &["delete taps"],
    );
    check("mgr.GetEventRecorderFor(\"a\").Eventf(o, a, b, c)", &["create,patch events"]);
    check("mgr.GetEventRecorderFor(\"a\")", &[]);
    check(
        "informers.NewSharedInformerFactory(kube, 0).ForResource(corev1.SchemeGroupVersion.WithResource(\"pods\")).Informer()",
        &["list,watch pods"],
    );
}

#[test]
fn only_a_blocking_owner_needs_its_finalizers() {
    check("metav1.NewControllerRef(&appsv1.Deployment{}, k)", &["update Deployment/finalizers"]);
    check(
        "controllerutil.SetControllerReference(&corev1.Pod{}, o, s, controllerutil.WithBlockOwnerDeletion(false))",
        &[],
    );
}

#[test]
fn kinds_flow_through_helpers_fields_and_interfaces() {
    check(
        "write(c, &corev1.Pod{}, true)\nwrite(c, &corev1.Secret{}, false)\n}\nfunc write(c client.Client, o client.Object, keep bool) {\nif keep { c.Create(ctx, o) } else { c.Delete(ctx, o) }\n}\n",
        &["create Pod", "delete Secret"],
    );
    check(
        "mgr.Add(&loop{c, []builder{pods{}}})\n}\ntype builder interface{ Build() client.Object }\ntype pods struct{}\ntype nodes struct{}\ntype loop struct { client.Client; all []builder }\n\
         func (pods) Build() client.Object { return &corev1.Pod{} }\nfunc (nodes) Build() client.Object { return &corev1.Node{} }\n\
         func (l *loop) Start() { for _, b := range l.all { l.Create(ctx, b.Build()) } }\nfunc (l *loop) unused() { l.Delete(ctx, &corev1.Pod{}) }\n",
        &["create Pod"],
    );
    check(
        "drop[corev1.Pod](c)\n}\nfunc drop[T any](c client.Client) { c.Delete(ctx, new(T)) }\n",
        &["delete Pod"],
    );
    check("c.Create(ctx, &corev1.Pod{})\nc.Create(ctx, decode(text))", &["create Pod", "?"]);
}

#[test]
fn a_setting_switches_code_on_and_off() {
    let flagged = "on := flag.Bool(\"on\", false, \"\")\nall := []client.Object{&corev1.Pod{}}\nif *on { all = append(all, &corev1.Node{}) }\nfor _, o := range all { c.Create(ctx, o) }";
    check(flagged, &["create Pod"]);
    check_in("args: [--on]", flagged, &["create Pod", "create Node"]);
    let by_variable =
        "if os.Getenv(\"HOOKS\") == \"false\" { return }\nc.Create(ctx, &corev1.Pod{})";
    check(by_variable, &["create Pod"]);
    check_in("env: [{name: HOOKS, value: 'false'}]", by_variable, &[]);
    let optional = "var h *helper\nif *flag.Bool(\"on\", false, \"\") { h = &helper{} }\nuse(c, h)\n}\ntype helper struct{}\nfunc use(c client.Client, h *helper) { if h != nil { c.Create(ctx, &corev1.Pod{}) } }\n";
    check(optional, &[]);
    check_in("args: [--on]", optional, &["create Pod"]);
    check("if gates.Enabled(x) { c.Create(ctx, &corev1.Pod{}) }", &[]);
}

#[test]
fn a_field_that_no_code_sets_switches_nothing_on() {
    let with = |field: &str, condition: &str| {
        format!(
            "s := settings{{}}\nwrap(&s.Bound)\nif {condition} {{ c.Create(ctx, &corev1.Pod{{}}) }}\n}}\ntype settings struct {{\nBound bool\n{field}\n}}\n"
        )
    };
    check(&with("Hook func()", "s.Hook != nil"), &[]);
    check(&with("Mode int `yaml:\"mode\"`", "s.Mode == full"), &[]);
    check(&with("", "!s.Bound"), &[]);
    check(&with("Size int `json:\"size\"`", "s.Size == full"), &["create Pod"]);
}

#[test]
fn a_library_may_call_what_it_is_handed() {
    check(
        "hooks.Chain(&hook{c})\n}\ntype hook struct{ c client.Client }\nfunc (h *hook) After() { h.c.Create(ctx, &corev1.Pod{}) }\n",
        &["create Pod"],
    );
}

#[test]
fn election_and_metrics_follow_their_flags() {
    let code = "var elect bool\nroot := &cobra.Command{Use: \"a\"}\n\
        root.AddCommand(&cobra.Command{Use: \"run\", Run: func() { ctrl.NewManager(config, ctrl.Options{LeaderElection: elect}) }})\n\
        root.Flags().BoolVar(&elect, \"elect\", false, \"\")";
    check_in("args: [run, --elect]", code, &["get,create,update leases"]);
    check_in("args: [run]", code, &[]);
    check_in("args: [--elect]", code, &[]);
    let code = "at := flag.String(\"at\", \"0\", \"\")\n_ = server.Options{BindAddress: *at, FilterProvider: filters.WithAuthenticationAndAuthorization}";
    check(code, &[]);
    check_in("args: ['--at=:8443']", code, &["create tokenreviews", "create subjectaccessreviews"]);
}

#[test]
fn the_length_of_a_flag_tells_whether_it_is_set() {
    let create: &[&str] = &["create Pod"];
    for (test, if_unset, if_set) in [
        ("== 0", create, &[][..]),
        ("<= 0", create, &[]),
        ("!= 0", &[], create),
        ("> 0", &[], create),
        (">= 0", create, create),
    ] {
        let code = format!(
            "at := flag.String(\"at\", \"\", \"\")\nif len(*at) {test} {{ c.Create(ctx, &corev1.Pod{{}}) }}"
        );
        check(&code, if_unset);
        check_in("args: [--at=a]", &code, if_set);
    }
}

#[test]
fn a_subcommand_runs_only_below_its_own_parent() {
    let code = "root := &cobra.Command{Use: \"a\"}\n\
        controller := &cobra.Command{Use: \"controller\"}\nwebhook := &cobra.Command{Use: \"webhook\"}\n\
        controller.AddCommand(&cobra.Command{Use: \"start\", Run: func() { ctrl.NewManager(config, ctrl.Options{LeaderElection: true}) }})\n\
        webhook.AddCommand(&cobra.Command{Use: \"start\", Run: func() {}})\nroot.AddCommand(controller, webhook)";
    check_in("args: [controller, start]", code, &["get,create,update leases"]);
    check_in("args: [webhook, start]", code, &[]);
}

#[test]
fn a_client_for_another_cluster_needs_nothing_here() {
    check(
        "far, _ := clientcmd.RESTConfigFromKubeConfig(text)\nkubernetes.NewForConfigOrDie(far).CoreV1().Pods(n).List(ctx, o)",
        &[],
    );
    check(
        "config.Impersonate = user\nd, _ := client.New(config, client.Options{})\nd.Create(ctx, &corev1.Pod{})",
        &[],
    );
}

#[test]
fn a_flag_for_the_server_does_not_hide_the_pods_own_cluster() {
    check(
        "if host := *flag.String(\"host\", \"\", \"\"); host != \"\" { config = &rest.Config{Host: host} }\nkubernetes.NewForConfigOrDie(config).CoreV1().Pods(n).List(ctx, o)",
        &["list pods"],
    );
}

#[test]
fn recursion_and_deep_code_end() {
    check(
        "again(c, nil)\n}\ntype ring []ring\nfunc again(c client.Client, f func(ring)) { c.Create(ctx, &corev1.Pod{}); again(c, func(r ring) { f(r) }) }\n",
        &["create Pod"],
    );
    let chain: String =
        (0..3000).map(|at| format!("func f{at}(c client.Client) {{ f{}(c) }}\n", at + 1)).collect();
    check(
        &format!(
            "f0(c)\n}}\n{chain}func f3000(c client.Client) {{ c.Create(ctx, &corev1.Pod{{}}) }}\n"
        ),
        &["create Pod"],
    );
}
