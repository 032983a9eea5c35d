//! Flags, environment variables, feature gates and cobra's commands; and the parsing of texts.

use crdvet_gosource::syntax::{ExprKind, Operator};

use crate::flow::{Call, Frame};
use crate::guard::{Guard, Setting, Test, Truth};
use crate::value::{Atom, Origin, Value};

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn settings_function(&mut self, path: &str, call: &Call<'a>) -> Option<Vec<Value>> {
        let value = match (path, call.name) {
            ("flag" | "github.com/spf13/pflag", _) => self.flag(call)?,
            ("github.com/spf13/viper", name) if name.starts_with("Get") || name == "IsSet" => {
                Atom::UnknownSetting.into()
            }
            ("os", "Getenv" | "LookupEnv") => {
                let name = self.analysis.text_of(&call.value(0)).map(str::to_owned);
                let setting =
                    name.map(|name| self.analysis.guards.setting(&Setting::Variable(name)));
                let value = setting.unwrap_or(Atom::UnknownSetting).into();
                let is_set = self.test(&value, &Test::Equals(String::new())).negated();
                return Some(vec![value, is_set.into()]);
            }
            ("time", "ParseDuration") => self.parse_duration(call),
            ("strings", "TrimSpace") | ("strconv", "ParseBool") => call.value(0),
            ("strings", "ToLower") if call.value(0).has_setting() => call.value(0),
            ("strings", "EqualFold") if call.values.iter().any(Value::has_setting) => {
                self.equality(&call.value(0), &call.value(1)).into()
            }
            ("strings" | "strconv" | "regexp", _) | (_, "ParseDuration") => {
                call.values.iter().for_each(|value| self.inspect(value));
                let is_derived = call.values.first().is_some_and(Value::has_setting);
                if is_derived { Atom::UnknownSetting.into() } else { Value::opaque() }
            }
            _ => return None,
        };
        Some(vec![value])
    }

    /// The receiver is a library's value of which nothing is known, such as a `FlagSet`.
    pub(super) fn settings_method(&mut self, receiver: &Value, call: &Call<'a>) -> Option<Value> {
        match call.name {
            "AddCommand" => {
                let as_command =
                    |atom| if let Atom::Command(command) = atom { Some(command) } else { None };
                for command in call.values.iter().flat_map(Value::atoms).filter_map(as_command) {
                    let parents = self.analysis.guards.subcommands.entry(command).or_default();
                    parents.extend(receiver.atoms().filter_map(as_command));
                    parents.dedup();
                }
                Some(Value::opaque())
            }
            // The feature gates of component-base, of Flux and of OpenTelemetry; and flags that are looked up by name.
            "Enabled" | "IsEnabled" | "GetBool" | "GetString" if receiver.is_opaque() => {
                Some(Atom::UnknownSetting.into())
            }
            "MatchString" | "FindStringSubmatch" => {
                self.inspect(&call.value(0));
                None
            }
            _ => self.flag(call),
        }
    }

    /// `Bool(name, default, usage)`, `BoolVar(&target, name, default, usage)` and their like. With a `P` at the
    /// end, a shorthand follows the name.
    fn flag(&mut self, call: &Call<'a>) -> Option<Value> {
        let (function, has_shorthand) =
            call.name.strip_suffix('P').map_or((call.name, false), |it| (it, true));
        let (of_type, has_target) =
            function.strip_suffix("Var").map_or((function, false), |it| (it, true));
        let name_at = usize::from(has_target);
        let default_at = name_at + 1 + usize::from(has_shorthand);
        if !matches!(of_type, "Bool" | "String" | "StringSlice" | "StringArray")
            || call.values.len() != default_at + 2
        {
            return None;
        }
        let setting = match self.analysis.text_of(&call.values[name_at]) {
            Some(name) if matches!(of_type, "Bool" | "String") => {
                let (name, default) = (name.to_owned(), self.default_of(&call.values[default_at]));
                self.analysis.guards.setting(&Setting::Flag {
                    name,
                    is_boolean: of_type == "Bool",
                    default,
                })
            }
            _ => Atom::UnknownSetting,
        };
        if has_target
            && let ExprKind::Unary { operator: Operator::Ampersand, operand } =
                &call.arguments[0].kind
        {
            self.assign(operand, setting.into());
        }
        Some(setting.into())
    }

    fn default_of(&self, value: &Value) -> Option<String> {
        let mut atoms = value.atoms();
        match (atoms.next()?, atoms.next()) {
            (Atom::Bool(is_on), None) => Some(is_on.to_string()),
            _ => self.analysis.text_of(value).map(str::to_owned),
        }
    }

    /// A field of a `cobra.Command` is set.
    pub(crate) fn command_field(&mut self, command: Origin, name: &str, value: &Value) {
        if let Some(usage) = self.analysis.text_of(value).filter(|_| name == "Use") {
            let name = usage.split(' ').next().unwrap_or(usage).to_owned();
            self.analysis.guards.command_names.insert(command, name);
        }
        let holds = match name {
            "Run" | "RunE" | "PreRun" | "PreRunE" => self.analysis.guards.command(command),
            _ => Guard::ALWAYS,
        };
        self.branch(Truth { holds, fails: Guard::ALWAYS }, false, |frame| frame.hand_over(value));
    }

    /// A webhook that parses the field refuses what is no duration.
    fn parse_duration(&mut self, call: &Call<'a>) -> Value {
        let imports = &self.analysis.index.file(self.file).imports;
        let is_validation = self.function_name.to_ascii_lowercase().contains("validat")
            || imports.iter().any(|import| import.path.ends_with("/webhook/admission"));
        for atom in call.value(0).atoms() {
            match atom {
                Atom::Field(_) if is_validation => self.inspect(&atom.into()),
                Atom::Field(id) => {
                    let site = self.site(call.span.clone());
                    self.analysis.durations.parsed.push((id, site));
                }
                _ => {}
            }
        }
        Value::opaque()
    }
}
