//! crdvet's templates beside Helm's: where crdvet claims to know a value, it is the one that Helm prints.

use std::fs;
use std::process::Command;

use crdvet_deploy::helm::{Certainty, ChartFile, RenderedChart, TemplateFaultKind, kube_version};
use crdvet_document::Tree;
use fastrand::Rng;

const MINOR: u8 = 36;
const CHART: &str = "apiVersion: v2\nname: kilns\nversion: 1.2.3\nappVersion: \"4.5\"\ndependencies:\n\
    - {name: pots, version: 1.0.0, import-values: [{child: shared, parent: imported}]}\n\
    - {name: pots, version: 1.0.0, alias: cups, condition: cups.enabled}\n";
const VALUES: &str = "flag: true\noff: false\nzero: 0\ncount: 3\nbig: 10485760\nhalf: 0.5\nword: Kiln-one\nblank: ''\nnothing: null\n\
    lines: \"a: 1\\nb: [x, y]\\n\"\nnested: '{{ .Release.Name }}-{{ .Values.count }}'\nitems: [b, a, 2, a]\nnone: []\n\
    table: {a: 1, b: {c: x, d: ''}, e: null, 'true': 'no'}\nother: {a: 0, b: {d: z, f: [1]}, g: false}\n\
    global: {site: north}\npots: {size: 2}\ncups: {enabled: false}\n";

fn files(template: &str) -> Vec<ChartFile> {
    let texts = [
        ("Chart.yaml", CHART),
        ("values.yaml", VALUES),
        ("files/a.txt", "one\ntwo\n"),
        ("files/deep/b.txt", "three"),
        (
            "templates/_helpers.tpl",
            "{{- define \"name\" -}}\n{{ .Chart.Name }}-{{ .Values.nothing }}\n{{- end }}",
        ),
        ("templates/cases.yaml", template),
        ("charts/clay/Chart.yaml", "apiVersion: v2\nname: pots\nversion: 1.0.0\n"),
        (
            "charts/clay/values.yaml",
            "size: 1\ncolour: red\nshared: {glaze: blue}\nglobal: {site: south, zone: a}\n",
        ),
        (
            "charts/clay/templates/_helpers.tpl",
            "{{ define \"name\" }}pots{{ end }}{{ define \"pots.size\" }}{{ .Values.size }}{{ end }}",
        ),
    ];
    texts
        .map(|(name, text)| ChartFile {
            name: name.into(),
            bytes: text.into(),
            size: text.len() as u64,
        })
        .into()
}

fn render(template: &str) -> RenderedChart {
    RenderedChart::new(files(template).into(), MINOR).unwrap()
}

fn helm(template: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    for file in files(template) {
        let path = folder.path().join(&file.name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, file.bytes).unwrap();
    }
    let mut helm = Command::new("helm");
    helm.env("KUBECONFIG", "no-such-kubeconfig").args([
        "template",
        "--namespace",
        "default",
        "--kube-version",
    ]);
    let output = helm.arg(kube_version(MINOR)).arg(folder.path()).output().expect("helm starts");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// `S` stands for a string, `N` for an integer, `B` for a boolean, `L` for a list, `M` for a map, `A` for any of
/// them, and `T` for a template.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str], &[&str])] = &[
    ('S', &[".Values.word", ".Values.blank", ".Values.lines", "\"a.b/c d\"", "`x\\y`", ".Release.Name", ".Chart.AppVersion", ".Template.Name",
            ".Capabilities.KubeVersion.Version", "(.Files.Get \"files/a.txt\")", "(include \"name\" $)", "(include \"pots.size\" .Subcharts.pots)",
            "(tpl .Values.nested $)", "(.Files.Glob \"files/**\").AsConfig", "(randAlpha 3)"],
          &["(quote <A>)", "(squote <A>)", "(toString <A>)", "(toYaml <A>)", "(toJson <A>)", "(toPrettyJson <A>)", "(toRawJson <A>)", "(<S> | nindent 2)", "(trim <S>)",
            "(trunc <N> <S>)", "(trimSuffix \"e\" <S>)", "(trimPrefix \"K\" <S>)", "(trimAll \"-a\" <S>)", "(replace \"-\" <S> <S>)", "(upper <S>)", "(title <S>)",
            "(printf \"%s-%d %v%%\" <S> <N> <A>)", "(printf \"%q\" <S>)", "(print <A> <A>)", "(cat <A> <A>)", "(join \",\" <L>)", "(b64enc <S>)", "(substr 1 3 <S>)",
            "(regexReplaceAll \"[a-e]*\" <S> \"_\")", "(regexFind \"[a-z]+\" <S>)", "(base <S>)", "(dir <S>)", "(ext <S>)", "(kindOf <A>)", "(nospace <S>)", "(repeat 2 <S>)"]),
    ('N', &["0", "2", "-3", "0x10", "(int .Values.count)"],
          &["(len <L>)", "(len <S>)", "(add <A> <N>)", "(sub <N> <A>)", "(mul <N> <A>)", "(div <A> 2)", "(max <A> <N>)", "(int <A>)", "(atoi <S>)"]),
    ('B', &["true", ".Values.off", ".Values.flag", "(.Capabilities.APIVersions.Has \"apps/v1\")"],
          &["(not <A>)", "(empty <A>)", "(eq <S> <S>)", "(ne <N> <N>)", "(lt <N> <N>)", "(eq .Values.nothing <S>)", "(hasKey <M> \"e\")", "(has <A> <L>)", "(contains \"n\" <S>)",
            "(kindIs \"string\" <A>)", "(deepEqual <M> <M>)", "(any <A> <A>)", "(all <A> <A>)", "(semverCompare \"<C>\" \"<V>\")", "(semverCompare \"<C>, <C> || <C>\" \"<V>\")"]),
    ('C', &[">=1.20-0", "<1.36", "~1.36", "^1.2", "1.x", "!=1.36", "> 1.36", "<=1.36", "1.2 - 1.35.4", "^0.2.1", "=v1.2.3", "*"], &[]),
    ('V', &["v1.36.99", "1.2.3", "1.37.0-gke.1", "0.2.5", "1.35", "2"], &[]),
    ('L', &[".Values.items", ".Values.none", "(until 2)", "(.Files.Lines \"files/a.txt\")"],
          &["(list <A> <A>)", "(append <L> <A>)", "(prepend <L> <A>)", "(concat <L> (list <A>))", "(uniq <L>)", "(compact <L>)", "(without <L> \"a\")", "(reverse <L>)",
            "(sortAlpha <L>)", "(keys <M> | sortAlpha)", "(splitList \"-\" <S>)", "(regexSplit \"-+\" <S> -1)", "(pluck \"a\" <M> <M>)", "(toStrings <L>)"]),
    ('M', &["(deepCopy .Values.table)", "(deepCopy .Values.other)", "(deepCopy .Values.pots)", "(deepCopy .Values.imported)", "(deepCopy .Values.cups)", "(dict)",
            "(fromYaml .Values.lines)"],
          &["(dict \"a\" <A> \"b\" <A>)", "(set <M> \"b\" <A>)", "(unset <M> \"a\")", "(merge <M> <M>)", "(mergeOverwrite <M> <M>)", "(pick <M> \"a\" \"b\")", "(omit <M> \"b\")",
            "(toYaml <M> | fromYaml)"]),
    ('A', &["<S>", "<S>", "<N>", "<B>", "<L>", "<M>", ".Values.big", ".Values.half", ".Values.zero", ".Values.nothing", ".Values.table.b.c", "(.Values.absent).x", "1e3", "0x1.8p1"],
          &["(default <A> <A>)", "(coalesce <A> <A>)", "(and <A> <A>)", "(or <A> <A>)", "(ternary <A> <A> <B>)", "(index <M> \"b\")", "(get <M> \"g\")", "(first <L>)",
            "(dig \"b\" \"c\" <A> <M>)", "(float64 <A>)", "(floor <A>)", "<S>", "<B>", "<L>", "<M>"]),
    ('T', &["{{ <A> }}", "x {{- <A> -}} y", "{{ <A> | toYaml }}"],
          &["{{ if <A> }}<T>{{ else if <A> }} b {{ else }}<T>{{ end }}", "{{ with <A> }}{{ . }}{{ else }}<T>{{ end }}", "<T>{{- /* a */}} <T>",
            "{{ range $i, $e := <L> }}{{ if not $e }}{{ continue }}{{ end }}{{ $i }}={{ $e }};{{ else }}none{{ end }}",
            "{{ range $k, $v := <M> }}{{ $k }}{{ if $v }}{{ break }}{{ end }}{{ end }}",
            "{{ $v := <A> }}{{ if <A> }}{{ $v = <A> }}{{ end }}{{ $v }}", "{{ $m := <M> }}{{ if <A> }}{{ $_ := set $m \"a\" <A> }}{{ end }}{{ $m.a }}"]),
];

fn expand(symbol: char, depth: usize, rng: &mut Rng) -> String {
    let (_, leaves, branches) = GRAMMAR.iter().find(|(name, ..)| *name == symbol).unwrap();
    let forms =
        if depth == 0 || branches.is_empty() || rng.u8(..5) == 0 { leaves } else { branches };
    let (mut text, mut rest) = (String::new(), forms[rng.usize(..forms.len())]);
    while let Some(at) =
        rest.match_indices('<').map(|(at, _)| at).find(|at| rest[*at..].chars().nth(2) == Some('>'))
    {
        text += &rest[..at];
        text += &expand(char::from(rest.as_bytes()[at + 1]), depth.saturating_sub(1), rng);
        rest = &rest[at + 3..];
    }
    text + rest
}

/// A document for each case, with its output as one string.
fn template_of(cases: &[String]) -> String {
    let document = |(number, case)| {
        format!(
            "{{{{ define \"{number}\" }}}}{case}{{{{ end }}}}\n---\ncase{number}: {{{{ include \"{number}\" . | b64enc | quote }}}}\n"
        )
    };
    cases.iter().enumerate().map(document).collect()
}

fn answers(output: &str) -> std::collections::BTreeMap<&str, &str> {
    output
        .lines()
        .filter_map(|line| line.split_once(": "))
        .filter(|(key, _)| key.starts_with("case"))
        .collect()
}

#[test]
#[ignore = "needs helm"]
fn what_is_known_of_a_seeded_template_is_what_helm_prints() {
    let mut rng = Rng::with_seed(22);
    let mut cases: Vec<_> = (0..3_000).map(|_| expand('T', 4, &mut rng)).collect();
    let is_known = |chart: &RenderedChart, number: usize| {
        let rendition = chart.rendition("templates/cases.yaml").unwrap();
        let start = rendition.text().find(&format!("\ncase{number}: ")).unwrap() + 1;
        !rendition.has_hole_in(start..start + rendition.text()[start..].find('\n').unwrap())
    };
    let mut known = Vec::new();
    for some in cases.chunks(100) {
        let chart = render(&template_of(some));
        known.extend(
            (0..some.len())
                .filter(|number| is_known(&chart, *number))
                .map(|number| some[number].clone()),
        );
    }
    cases = known;
    let (mut compared, mut wrong) = (0, Vec::new());
    for mut some in cases.chunks(100).map(<[String]>::to_vec) {
        // Helm stops at the first case at which it fails, and crdvet is more lenient about types.
        let theirs = loop {
            match helm(&template_of(&some)) {
                Ok(output) => break output,
                Err(words) => {
                    let line: usize = words
                        .split("cases.yaml:")
                        .nth(1)
                        .and_then(|rest| rest.split(':').next()?.parse().ok())
                        .expect(&words);
                    some.remove((line - 1) / 3);
                }
            }
        };
        let chart = render(&template_of(&some));
        let (ours, theirs) =
            (answers(chart.rendition("templates/cases.yaml").unwrap().text()), answers(&theirs));
        for (number, case) in some.iter().enumerate() {
            let [ours, theirs] = [&ours, &theirs].map(|answers| {
                let bytes = base64::Engine::decode(
                    &base64::prelude::BASE64_STANDARD,
                    answers[&*format!("case{number}")].trim_matches('"'),
                );
                bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            });
            wrong.extend(
                (ours != theirs)
                    .then(|| format!("{case}\n  crdvet: {ours:?}\n  helm:   {theirs:?}")),
            );
            compared += 1;
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} of {compared} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(25)].join("\n")
    );
    assert!(compared > 2_000, "only {compared} were known");
}

/// With whether Helm parses each.
#[rustfmt::skip]
const SYNTAX: &[(&str, bool)] = &[
    ("{{ $value }}", false), ("{{ }}", false), ("{{ ... }}", false), ("{{ site-name }}", false), ("{{ site | upper }}", false),
    ("{{ if 1 }}", false), ("{{ end }}", false), ("{{ else }}", false), ("{{ if 1 }}{{ else }}{{ else }}{{ end }}", false),
    ("{{ (1 }}", false), ("{{ 1) }}", false), ("{{ \"a }}", false), ("{{ \"\\d\" }}", false), ("{{ .a | 1 }}", false), ("{{ 1a }}", false),
    ("{{ /* a */ }}", false), ("{{/* a */ }}", false), ("{{ break }}", false), ("{{ $a=1 }}", false), ("{{ .a-b }}", false), ("{{ \"a\".b }}", false),
    ("{{ if 1 }}{{ $a := 1 }}{{ end }}{{ $a }}", false), ("{{ $a := 1 }}{{ define \"a\" }}{{ $a }}{{ end }}", false), ("{{ env \"A\" }}", false),
    ("{{ if 1 }}{{ define \"a\" }}{{ end }}{{ end }}", false), ("{{ with 1 }}{{ else if 1 }}{{ end }}", false), ("{{ template .a }}", false),
    ("{{ print(1) }}", false), ("{{ .a", false), ("{{-.a }}", false), ("{{ if }}{{ end }}", false),
    ("{{- /* a */ -}}", true), ("{{-1}}", true), ("{{ 1 | }}", true), ("{{ $a:=1 }}{{ $a = 2 }}", true), ("{{ 'a' }} {{ 0x1F }} {{ 1_0 }} {{ 0x1p10 }} {{ .5 }}", true),
    ("{{ with 1 }}{{ else with 2 }}{{ end }}", true), ("{{ range $a, $b := list }}{{ break }}{{ end }}", true), ("{{ block \"a\" . }}{{ end }}", true),
    ("{{ (dict).a }} {{ $.a }} }} {{ \"}}\" }}", true), ("{{ print\n1\n}}", true), ("{{ if 1 -}} {{- end}}", true),
];

#[test]
fn a_template_parses_as_recorded() {
    for (template, parses) in SYNTAX {
        let chart = render(template);
        let faults = &chart.rendition("templates/cases.yaml").unwrap().faults;
        assert_eq!(
            faults.iter().all(|fault| fault.kind != TemplateFaultKind::Syntax),
            *parses,
            "{template}: {faults:?}"
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn helm_parses_as_recorded() {
    for (template, parses) in SYNTAX {
        assert_eq!(
            !helm(template).is_err_and(|words| words.starts_with("Error: parse error")),
            *parses,
            "{template}"
        );
    }
}

const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: kilns.example.com\nspec:\n  group: example.com\n";

#[test]
fn a_crd_is_read_whether_or_not_the_values_install_it() {
    let cases = [
        (".Values.flag", Certainty::Yes),
        ("eq .Values.word \"other\"", Certainty::No),
        ("lookup \"v1\" \"Secret\" \"a\" \"b\"", Certainty::Unknown),
        (".Capabilities.APIVersions.Has \"other.example.com/v1\"", Certainty::Unknown),
        ("and .Values.off (lookup \"v1\" \"Secret\" \"a\" \"b\")", Certainty::No),
    ];
    for (condition, is_installed) in cases {
        let chart = render(&format!("{{{{- if {condition} }}}}\n{CRD}{{{{- end }}}}\n"));
        let rendition = chart.rendition("templates/cases.yaml").unwrap();
        let tree = Tree::read(rendition.judged_text());
        let kind = tree.documents().find_map(|crd| crd.get("kind")).expect(condition);
        assert_eq!(rendition.is_installed(kind.span().start), is_installed, "{condition}");
        let source = rendition.source(kind.span()).unwrap();
        assert_eq!(&chart.files[source.file].bytes[source.span], b"CustomResourceDefinition");
    }
}

#[test]
fn a_hole_keeps_a_crd_from_being_read_only_where_the_verdict_depends_on_it() {
    let absent = "{{ include \"absent\" . | nindent 4 }}";
    let cases = [
        (CRD.replace("spec:", &format!("  labels: {absent}\nspec:")), true),
        (
            format!(
                "{CRD}  conversion:\n    strategy: Webhook\n    webhook:\n      clientConfig:\n        caBundle: {{{{ (genCA \"a\" 1).Cert | b64enc }}}}\n"
            ),
            true,
        ),
        (format!("{CRD}  versions: {absent}\n"), false),
        (format!("{CRD}  scope: {{{{ required \"a\" .Values.scope }}}}\n"), false),
        (
            format!(
                "{CRD}{{{{- if lookup \"v1\" \"Secret\" \"a\" \"b\" }}}}\n  scope: Cluster\n{{{{- end }}}}\n"
            ),
            false,
        ),
        (CRD.replace("kilns", "{{ randAlpha 3 }}"), false),
        (CRD.replace("spec:\n  group: example.com", "{{ include \"absent\" . }}"), false),
    ];
    for (template, is_read) in cases {
        let chart = render(&template);
        let rendition = chart.rendition("templates/cases.yaml").unwrap();
        let judged =
            Tree::read(rendition.judged_text()).documents().filter(|node| !node.is_null()).count();
        assert_eq!(
            (judged, rendition.unread_crds().count()),
            (usize::from(is_read), usize::from(!is_read)),
            "{template}"
        );
    }
}

#[test]
fn a_template_that_never_ends_is_unknown() {
    for template in [
        "{{ define \"a\" }}{{ include \"a\" . }}{{ include \"a\" . }}{{ end }}{{ include \"a\" . }}",
        "{{ $d := dict }}{{ $_ := set $d \"d\" $d }}{{ toYaml $d }}{{ deepCopy $d }}{{ merge (dict \"d\" $d) $d }}",
        "{{ $s := \"ab\" }}{{ range until 99 }}{{ $s = print $s $s }}{{ end }}{{ $s }}",
    ] {
        assert!(!render(template).is_whole(), "{template}");
    }
}
