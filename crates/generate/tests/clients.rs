//! The drift of clients, apply configurations and protobuf, against output recorded from the real generators.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_generate::codegen::{CodeContext, CodeGenerator};
use crdvet_generate::{Committed, Fact};
use crdvet_gosource::files::folder_of;
use crdvet_gosource::{Dependencies, Program};
use crdvet_testkit::{Tally, corpus_path, files_below, json_lines};

const CASES: [&str; 3] = ["code-generator", "controller-gen", "protobuf"];

/// After these edits generated.pb.go differs only in the Go types that it names, and is not reported.
const SAME_ON_THE_WIRE: [&str; 3] = ["a narrower number", "another message", "a map value"];

/// A project's files by their paths, with no source of its dependencies.
#[derive(Clone)]
struct Project(BTreeMap<String, String>);

#[derive(Default)]
struct Outcome {
    /// Each with its file, and the text of its source.
    differences: Vec<(String, String)>,
    gaps: BTreeSet<String>,
}

impl Project {
    fn recorded(case: &str) -> Self {
        let top = corpus_path("clients").join(case);
        let entry = |path: std::path::PathBuf| {
            let below = path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/");
            (below, std::fs::read_to_string(&path).unwrap())
        };
        let mut files: BTreeMap<_, _> = files_below(&top).into_iter().map(entry).collect();
        let (output, mut path) = (files.remove("output.recorded").unwrap(), "");
        for line in output.lines() {
            match line.strip_prefix("-- ").and_then(|line| line.strip_suffix(" --")) {
                Some(next) => path = next,
                None => files.entry(path.to_owned()).or_default().extend([line, "\n"]),
            }
        }
        Self(files)
    }

    /// An empty `old` makes a new file.
    fn edit(mut self, path: &str, old: &str, new: &str) -> Self {
        let text = self.0.entry(path.to_owned()).or_default();
        assert!(text.contains(old), "{path} lacks {old}");
        *text = text.replacen(old, new, 1);
        self
    }

    fn without(mut self, prefix: &str) -> Self {
        self.0.retain(|path, _| !path.starts_with(prefix));
        self
    }

    fn signed(&self) -> Vec<(CodeGenerator, String)> {
        let with_signer = |(path, text): (&String, &String)| {
            Some((CodeGenerator::of_output(text.as_bytes())?, path.clone()))
        };
        let mut signed: Vec<_> = self.0.iter().filter_map(with_signer).collect();
        signed.sort();
        signed
    }

    fn drift(&self) -> Outcome {
        let (program, outputs) = (Program::new(&self.0, Dependencies::Unread), self.signed());
        let tagged = self.0.iter().filter(|(path, text)| {
            path.ends_with(".go") && CodeGenerator::may_be_asked_in(text.as_bytes())
        });
        let tagged =
            Vec::from_iter(tagged.map(|(path, _)| folder_of(path)).collect::<BTreeSet<_>>());
        let scripts = || self.0.get("update-codegen.sh").into_iter().cloned().collect::<Arc<[_]>>();
        let context = CodeContext {
            program: &program,
            outputs: &outputs,
            tagged: &tagged,
            scripts: &scripts,
        };
        let generators: BTreeSet<_> = outputs.iter().map(|(generator, _)| *generator).collect();
        let mut outcome = Outcome::default();
        for expected in generators.into_iter().flat_map(|generator| generator.expected(&context)) {
            let committed =
                self.0.get(&expected.path).map(|text| Tree::of_go_text(text.clone().into_bytes()));
            let drift = expected
                .content
                .compare(&Committed { file: committed.as_ref(), ..Committed::default() });
            outcome.gaps.extend(drift.gaps.iter().map(ToString::to_string));
            for difference in drift.differences {
                let fault = match difference.fact {
                    Fact::Client(fact) => format!("{:?}", fact.fault),
                    Fact::Protobuf(fact) => format!("{:?}", fact.fault),
                    _ => panic!("another generator's fact"),
                };
                let source = difference.source.as_ref().map_or("-", |site| site.text());
                outcome.differences.push((expected.path.clone(), format!("{fault} at {source}")));
            }
        }
        outcome.differences.sort();
        outcome
    }

    fn stale_files(&self) -> Vec<String> {
        self.drift().differences.into_iter().map(|(path, _)| path).collect()
    }

    fn faults(&self) -> Vec<String> {
        self.drift().differences.into_iter().map(|(_, fault)| fault).collect()
    }
}

const NONE: [&str; 0] = [];

#[test]
fn recorded_output_is_fresh() {
    for case in CASES {
        assert_eq!(Project::recorded(case).faults(), NONE, "{case}");
    }
}

#[test]
fn conformance_an_edit_is_reported_once_in_each_file_that_the_generators_change() {
    let mut tally = Tally::new("edits to the types of clients and protobuf");
    for case in CASES {
        let recorded = Project::recorded(case);
        for row in json_lines(&corpus_path(&format!("clients/{case}/edits.jsonl"))) {
            let edited =
                row["edits"].as_array().unwrap().iter().fold(recorded.clone(), |project, edit| {
                    let path = edit["file"].as_str().unwrap();
                    match edit["new"].as_str() {
                        Some(new) => project.edit(path, edit["old"].as_str().unwrap(), new),
                        None => project.without(path),
                    }
                });
            let name = row["name"].as_str().unwrap();
            let mut changed: Vec<_> = row["changed"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|path| path.as_str())
                .collect();
            changed.retain(|path| !(SAME_ON_THE_WIRE.contains(&name) && path.ends_with(".pb.go")));
            let stale = edited.stale_files();
            let outcome = if stale == changed {
                Ok(())
            } else {
                Err(format!("gives {stale:#?}, and not {changed:#?}"))
            };
            tally.record(format_args!("{case}: {name}"), outcome);
        }
    }
    tally.assert_all();
}

#[test]
fn a_file_that_is_missing_or_has_a_conflict_is_reported_alone() {
    for case in CASES {
        let project = Project::recorded(case);
        // These two say nothing that rests on the types.
        let has_meaning =
            |path: &String| !path.ends_with("/doc.go") && !path.ends_with("/factory_interfaces.go");
        for path in project.signed().into_iter().map(|(_, path)| path).filter(has_meaning) {
            assert_eq!(project.clone().without(&path).stale_files(), [path.as_str()], "missing");
            let mut conflicted = project.clone();
            conflicted.0.get_mut(&path).unwrap().push_str("<<<<<<< HEAD\n");
            assert_eq!(conflicted.stale_files(), [path.as_str()], "with a conflict");
        }
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for case in CASES {
        let mut project = Project::recorded(case);
        let signed = project.signed();
        project
            .0
            .values_mut()
            .for_each(|text| *text = format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(project.signed(), signed);
        assert_eq!(project.faults(), NONE, "{case}");
    }
}

#[test]
fn a_difference_leads_to_the_field_or_the_tag() {
    let edited = |old, new| {
        Project::recorded("code-generator").edit("apis/pottery/v1/types.go", old, new).faults()
    };
    let new_field =
        edited("type Shelf struct {", "type Shelf struct {\nWidth int32 `json:\"width\"`");
    assert_eq!(
        new_field,
        [r#"Members { member: Field, missing: ["Width"], left_over: [] } at Width"#]
    );
    let renamed = edited("=glazings", "=coatings");
    assert_eq!(renamed.len(), 3);
    assert!(
        renamed.iter().all(|fault| fault.ends_with(" at +resourceName=coatings")),
        "{renamed:?}"
    );
}

#[test]
fn a_package_that_the_script_leaves_out_needs_no_client() {
    let types = "package v2\n\n// +genclient\ntype Kiln struct{}\n";
    let project = Project::recorded("code-generator").edit("apis/pottery/v2/types.go", "", types);
    let with_script = |script| project.clone().edit("update-codegen.sh", "", script).stale_files();
    assert_eq!(with_script("kube::codegen::gen_client --one-input-api pottery/v1 apis"), NONE);
    let stale = with_script(
        "client-gen --input pottery/v1\nlister-gen ./apis/...\ninformer-gen apis/pottery/v1",
    );
    assert_eq!(
        stale,
        ["client/listers/pottery/v2/expansion_generated.go", "client/listers/pottery/v2/kiln.go"]
    );
}

#[test]
fn an_expansion_is_generated_or_written_by_hand() {
    let folder = "client/clientset/versioned/typed/pottery/v1";
    let (generated, declaration) =
        (format!("{folder}/generated_expansion.go"), "type KilnExpansion interface{}");
    let both = Project::recorded("code-generator").edit(
        &format!("{folder}/kiln_expansion.go"),
        "",
        &format!("package v1\n{declaration}\n"),
    );
    assert_eq!(both.stale_files(), [generated.as_str()]);
    assert_eq!(both.edit(&generated, declaration, "").stale_files(), NONE);
}

#[test]
fn the_client_of_another_module_is_counted_and_not_compared() {
    let mut project = Project::recorded("code-generator").without("apis/shop/");
    project.0.values_mut().for_each(|text| {
        *text = text.replace("example.com/pottery/apis/shop", "example.com/clay/shop")
    });
    let outcome = project.drift();
    assert_eq!(outcome.differences, []);
    assert!(outcome.gaps.contains("example.com/clay/shop/v1beta1.Stock"), "{:?}", outcome.gaps);
}

#[test]
fn a_type_with_no_source_may_be_a_name_for_a_scalar() {
    let gaps = Project::recorded("protobuf").drift().gaps;
    assert_eq!(Vec::from_iter(gaps), ["example.com/clay/v1.Grit"]);
}

#[test]
fn types_that_are_defined_by_themselves_end() {
    let loops =
        "type A = []A\ntype B C\ntype C B\ntype D []D\ntype E struct {\nE `json:\",inline\"`\n}\n";
    let fields = "A A `json:\"a\"`\nB B `json:\"b\"`\nD D `json:\"d\"`\nE `json:\",inline\"`\n";
    for (case, path) in CASES.into_iter().zip([
        "apis/pottery/v1/types.go",
        "api/v1/types.go",
        "apis/pottery/v1/types.go",
    ]) {
        let project =
            Project::recorded(case).edit(path, "type Fuel ", &format!("{loops}type Fuel "));
        let faults = project
            .edit(path, "type Kiln struct {\n", &format!("type Kiln struct {{\n{fields}"))
            .faults();
        assert!(faults.iter().any(|fault| fault.ends_with(" at D")), "{case}: {faults:?}");
    }
}

/// In the form that client-gen wrote before 0.31, with a method for each verb.
#[test]
fn an_older_client_and_its_fake_are_compared_too() {
    let header = "// Code generated by client-gen. DO NOT EDIT.\n\npackage v1beta1\n\nimport shop \"example.com/pottery/apis/shop/v1beta1\"\n";
    let client = r#"
type StockInterface interface {
	Get(ctx context.Context, name string, opts v1.GetOptions) (*shop.Stock, error)
	StockExpansion
}
type stock struct {
	client rest.Interface
	ns     string
}
func newStock(c *ShopV1beta1Client, namespace string) *stock {
	return &stock{client: c.RESTClient(), ns: namespace}
}
func (c *stock) Get(ctx context.Context, name string, options v1.GetOptions) (result *shop.Stock, err error) {
	err = c.client.Get().Namespace(c.ns).Resource("stock").Name(name).Do(ctx).Into(result)
	return
}
"#;
    let fake = r#"
type FakeStock struct {
	Fake *FakeShopV1beta1
	ns   string
}
var stockResource = schema.GroupVersionResource{Group: "shop.example.com", Version: "v1beta1", Resource: "stock"}
func (c *FakeStock) Get(ctx context.Context, name string, options v1.GetOptions) (result *shop.Stock, err error) {
	obj, err := c.Fake.Invokes(testing.NewGetAction(stockResource, c.ns, name), &shop.Stock{})
	return obj.(*shop.Stock), err
}
"#;
    let paths = ["fake/fake_stock.go", "stock.go"]
        .map(|name| format!("client/clientset/versioned/typed/shop/v1beta1/{name}"));
    let mut project =
        Project::recorded("code-generator").without("client/listers").without("client/informers");
    project
        .0
        .extend(paths.iter().cloned().zip([fake, client].map(|code| format!("{header}{code}"))));
    let stale_with = |tags| {
        project
            .clone()
            .edit("apis/shop/v1beta1/types.go", "+genclient:readonly", tags)
            .stale_files()
    };
    assert_eq!(stale_with("+genclient:onlyVerbs=get"), NONE);
    assert_eq!(stale_with("+genclient:onlyVerbs=get,delete"), paths);
    assert_eq!(stale_with("+genclient:onlyVerbs=get\n// +resourceName=stocks"), paths);
    let rescoped = stale_with("+genclient:onlyVerbs=get\n// +genclient:nonNamespaced");
    assert!(paths.iter().all(|path| rescoped.contains(path)), "{rescoped:?}");
}
