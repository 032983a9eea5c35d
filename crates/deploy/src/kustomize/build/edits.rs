//! Runs a kustomization's transformers, in the order of `api/internal/target/kusttarget_configplugin.go`.

use super::{Builder, GapCause, Gathered};
use crate::kustomize::Source;
use crate::kustomize::field_spec::{FieldSpec, add_specs, defaults};
use crate::kustomize::images::set_image;
use crate::kustomize::patch::Patch;
use crate::kustomize::replacements::replace;
use crate::kustomize::transformers::{Affix, add_affix, add_pairs, set_namespace, set_replicas};
use crate::kustomize::value::Value;

impl Gathered {
    /// A transformer's fields, by its key in a file of `configurations`.
    fn specs(&self, key: &str) -> Vec<FieldSpec> {
        let mut specs = defaults(key);
        add_specs(
            &mut specs,
            self.configurations.iter().flat_map(|file| FieldSpec::read_all(file, key)),
        );
        specs
    }

    fn specs_of_labels(&self, entry: &Value) -> Vec<FieldSpec> {
        let mut specs = [FieldSpec::read_all(entry, "fields"), self.specs("labels")].concat();
        if entry.is_on("includeSelectors") {
            specs.extend(self.specs("commonLabels"));
        } else if entry.is_on("includeTemplates") {
            specs.extend(self.specs("templateLabels"));
        } else {
            specs.push(FieldSpec::created("", "metadata/labels"));
        }
        specs
    }
}

impl Builder<'_> {
    pub(super) fn run_transformers(&mut self, kustomization: &Value, gathered: &mut Gathered) {
        let text = |key| kustomization.setting(key).filter(|value| !value.text().is_empty());
        for entry in kustomization.list_setting("patchesStrategicMerge") {
            self.run_patch_file(&entry, gathered);
        }
        for entry in kustomization.list_setting("patches") {
            self.run_patch(&entry, true, gathered);
        }
        if let Some(namespace) = text("namespace") {
            let specs = gathered.specs("namespace");
            set_namespace(&mut gathered.objects, &namespace, &specs, None);
        }
        for (key, affix) in [("namePrefix", Affix::Prefix), ("nameSuffix", Affix::Suffix)] {
            let Some(text) = text(key) else { continue };
            let specs = gathered.specs(key);
            add_affix(&mut gathered.objects, affix, &text.text(), &specs);
        }
        for entry in kustomization.list_setting("labels") {
            let Some(pairs) = entry.setting("pairs") else { continue };
            let specs = gathered.specs_of_labels(&entry);
            add_pairs(&mut gathered.objects, &pairs, &specs);
        }
        for key in ["commonLabels", "commonAnnotations"] {
            let Some(pairs) = kustomization.setting(key) else { continue };
            let specs = gathered.specs(key);
            add_pairs(&mut gathered.objects, &pairs, &specs);
        }
        for entry in kustomization.list_setting("patchesJson6902") {
            self.run_patch(&entry, false, gathered);
        }
        for entry in kustomization.list_setting("replicas") {
            let specs = gathered.specs("replicas");
            set_replicas(&mut gathered.objects, &entry, &specs);
        }
        for entry in ["images", "imageTags"].iter().flat_map(|key| kustomization.list_setting(key))
        {
            let specs = gathered.specs("images");
            set_image(&mut gathered.objects, &entry, &specs);
        }
        self.run_replacements(kustomization, gathered);
        for entry in kustomization.list_setting("transformers") {
            match self.plugin_configs(&entry) {
                Some(configs) => {
                    configs.iter().for_each(|config| self.run_config(config, &entry, gathered))
                }
                None => self.run_unknown(GapCause::NotAtHand, &entry, gathered),
            }
        }
    }

    /// `entry` is the one of `transformers` that lists the config.
    fn run_config(&mut self, config: &Value, entry: &Value, gathered: &mut Gathered) {
        let (specs, objects) = (FieldSpec::read_all(config, "fieldSpecs"), &mut gathered.objects);
        let kind = if config.text_at(&["apiVersion"]) == "builtin" {
            config.text_at(&["kind"])
        } else {
            String::new()
        };
        match &*kind {
            "PatchTransformer" => self.run_patch(config, true, gathered),
            "PatchJson6902Transformer" => self.run_patch(config, false, gathered),
            "PatchStrategicMergeTransformer" => {
                let patches =
                    config.list_setting("paths").into_iter().chain(config.setting("patches"));
                patches.for_each(|patch| self.run_patch_file(&patch, gathered));
            }
            "ReplacementTransformer" => self.run_replacements(config, gathered),
            "NamespaceTransformer" => {
                let namespace = config.at(&["metadata", "namespace"]);
                namespace
                    .iter()
                    .for_each(|namespace| set_namespace(objects, namespace, &specs, Some(config)));
            }
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                for (key, affix) in [("prefix", Affix::Prefix), ("suffix", Affix::Suffix)] {
                    config
                        .setting(key)
                        .iter()
                        .for_each(|text| add_affix(objects, affix, &text.text(), &specs));
                }
            }
            "LabelTransformer" | "AnnotationsTransformer" => {
                let pairs = config.setting("labels").or(config.setting("annotations"));
                pairs.iter().for_each(|pairs| add_pairs(objects, pairs, &specs));
            }
            "ReplicaCountTransformer" => {
                config
                    .setting("replica")
                    .iter()
                    .for_each(|replica| set_replicas(objects, replica, &specs));
            }
            "ImageTagTransformer" => {
                config
                    .setting("imageTag")
                    .iter()
                    .for_each(|image| set_image(objects, image, &specs));
            }
            _ => self.run_unknown(GapCause::Plugin, entry, gathered),
        }
    }

    /// For a strategic merge patch that has no settings.
    fn run_patch_file(&mut self, entry: &Value, gathered: &mut Gathered) {
        let Some(text) = self.read_edit(entry) else { return };
        for patch in Patch::all_in(&text, entry) {
            let outcome = patch.apply(&mut gathered.objects, self.schema);
            self.note(outcome, entry);
        }
    }

    fn run_patch(&mut self, entry: &Value, stores_id: bool, gathered: &mut Gathered) {
        let text = match (entry.setting("patch").or(entry.setting("jsonOp")), entry.setting("path"))
        {
            (Some(inline), _) if !inline.text().is_empty() => Some(Source::inline(&inline.site)),
            (_, Some(path)) => self.read_edit(&path),
            // Before kustomize 5, `patches` also took bare paths.
            _ => self.read_edit(entry),
        };
        let Some(text) = text else { return };
        if !text.tree.faults().is_empty() {
            self.note(Err("a patch does not parse"), entry);
        }
        for mut patch in Patch::all_in(&text, entry) {
            patch.stores_id = stores_id;
            let outcome = patch.apply(&mut gathered.objects, self.schema);
            self.note(outcome, entry);
        }
    }

    /// An entry is a replacement, or the path of a file that has one or a list of them.
    fn run_replacements(&mut self, holder: &Value, gathered: &mut Gathered) {
        for entry in holder.list_setting("replacements") {
            let mut replacements = vec![entry.clone()];
            if let Some(path) = entry.setting("path") {
                let file = self.read_edit(&path);
                let document = file.and_then(|file| file.documents().next()).map(Value::written);
                replacements = document.map_or(Vec::new(), |document| match document.items() {
                    items if items.is_empty() => vec![document],
                    items => items,
                });
            }
            for replacement in replacements {
                self.note(replace(&mut gathered.objects, &replacement), &replacement);
            }
        }
    }
}
