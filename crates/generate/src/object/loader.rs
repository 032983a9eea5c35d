//! From declarations to [`Types`]. It follows a struct's fields only while they may all be plain
//! values, so few imported packages are read.

use std::sync::Arc;

use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{
    Bracket, FieldDecl, Function, GoFile, Import, Lexer, Parameter, TokenKind, TypeExpr, TypeName,
};
use crdvet_gosource::{GoPackage, Owner, Program, ResolvedType, TypeRef};
use foldhash::{HashMap, HashSet};

use super::built_in;
use super::types::{
    Contents, Declaration, Dialect, EnabledType, Field, Interfaces, ManualMethods, Name, Receiver,
    Root, Type, Types,
};
use crate::codegen::CodeGenerator;

/// How many generic types may instantiate one another in a row. Go refuses an endless row.
const MAX_INSTANTIATIONS: usize = 6;

pub(super) struct Loader<'c> {
    program: &'c Program<'c>,
    dialect: Dialect,
    types: Types,
    sources: HashMap<Name, Scope>,
    pending: Vec<Name>,
    /// By folder.
    visible_generated: HashMap<String, HashMap<String, ManualMethods>>,
    root_folders: HashSet<&'c str>,
}

/// A declaration, and what its type parameters stand for.
#[derive(Clone)]
struct Scope {
    declared: TypeRef,
    arguments: Vec<Type>,
    instantiations: usize,
}

impl<'c> Loader<'c> {
    pub fn new(program: &'c Program<'c>, roots: &'c [Arc<GoPackage>], dialect: Dialect) -> Self {
        let mut types = Types::default();
        types.package_names.insert(built_in::RUNTIME.into(), "runtime".into());
        Self {
            program,
            dialect,
            types,
            sources: HashMap::default(),
            pending: Vec::new(),
            visible_generated: HashMap::default(),
            root_folders: roots.iter().map(|root| root.folder.as_str()).collect(),
        }
    }

    pub fn finish(self) -> Types {
        self.types
    }

    pub fn root(&mut self, package: &Arc<GoPackage>, enabled: Vec<(TypeRef, Interfaces)>) -> Root {
        let enabled = enabled.into_iter().map(|(declared, interfaces)| {
            let name = self.enqueue(&declared, Vec::new(), 0);
            self.load_pending();
            let fields = self.fields(&name, &declared);
            self.load_pending();
            EnabledType { named: Type::Named(name), site: declared.site(), interfaces, fields }
        });
        let enabled = enabled.collect();
        let generated = self.program.generated_files(package, |name| !name.contains("deepcopy"));
        let files = package.files.iter().map(Arc::as_ref).chain(&generated);
        let imports = files.flat_map(|file| &file.imports).map(|import| import.path.clone());
        Root {
            name: package.name.clone(),
            import_path: package.import_path.as_str().into(),
            imports: imports.collect(),
            dialect: self.dialect,
            enabled,
            declared: Arc::clone(package),
        }
    }

    fn fields(&mut self, name: &Name, declared: &TypeRef) -> Option<Vec<Field>> {
        let start = Type::Named(name.clone());
        let last_name = self.types.chain(&start).filter_map(Type::name).last()?;
        let scope = self.sources.get(last_name)?.clone();
        let TypeExpr::Struct(fields) = &scope.declared.declaration().definition else {
            return None;
        };
        let is_editable = scope.declared.package.owner == Owner::Project;
        let fields = fields.iter().map(|field| Field {
            name: field.go_name().to_owned(),
            property: (field.json.as_ref())
                .filter(|tag| !tag.is_skipped && !tag.name.is_empty())
                .map(|tag| tag.name.clone()),
            of_type: self.lower(&scope, &field.definition),
            site: if is_editable { scope.declared.field_site(field) } else { declared.site() },
        });
        Some(fields.collect())
    }

    fn enqueue(&mut self, declared: &TypeRef, arguments: Vec<Type>, instantiations: usize) -> Name {
        let package = &declared.package;
        let name = Name { arguments, ..Name::new(package.import_path.as_str(), declared.name()) };
        if !self.sources.contains_key(&name) {
            let (declared, arguments) = (declared.clone(), name.arguments.clone());
            self.sources.insert(name.clone(), Scope { declared, arguments, instantiations });
            self.types.package_names.insert(Arc::clone(&name.import_path), package.name.clone());
            self.pending.push(name.clone());
        }
        name
    }

    fn load_pending(&mut self) {
        while let Some(name) = self.pending.pop() {
            let scope = self.sources[&name].clone();
            let written = scope.declared.declaration();
            let declaration = Declaration {
                definition: self.lower(&scope, &written.definition),
                is_alias: written.is_alias,
                manual: self.manual_methods(&scope.declared),
            };
            self.types.declarations.insert(name, declaration);
        }
    }

    fn lower(&mut self, scope: &Scope, written: &TypeExpr) -> Type {
        match written {
            TypeExpr::Named(name) => self.lower_name(scope, name),
            TypeExpr::Pointer(inner) => Type::Pointer(self.lower(scope, inner).into()),
            TypeExpr::Slice(item) => Type::Slice(self.lower(scope, item).into()),
            TypeExpr::Map(key, value) => {
                Type::Map(self.lower(scope, key).into(), self.lower(scope, value).into())
            }
            TypeExpr::Struct(fields) => Type::Struct(self.contents(scope, fields)),
            TypeExpr::Interface => Type::Interface,
            TypeExpr::Array(_) => Type::Array(written.to_string()),
            TypeExpr::Other => Type::Invalid(written.to_string()),
        }
    }

    fn contents(&mut self, scope: &Scope, fields: &[FieldDecl]) -> Contents {
        let may_be_value = |field: &FieldDecl| {
            matches!(field.definition, TypeExpr::Named(_) | TypeExpr::Struct(_))
        };
        if !fields.iter().all(may_be_value) {
            return Contents::References;
        }
        let mut names = Vec::new();
        for field in fields {
            match self.lower(scope, &field.definition) {
                Type::Basic(_) => {}
                Type::Named(name) => names.push(name),
                Type::Struct(Contents::Values(inner)) => names.extend(inner),
                _ => return Contents::References,
            }
        }
        Contents::Values(names)
    }

    fn lower_name(&mut self, scope: &Scope, written: &TypeName) -> Type {
        let invalid = || Type::Invalid(TypeExpr::Named(written.clone()).to_string());
        let parameters = &scope.declared.declaration().parameters;
        if written.qualifier.is_none()
            && let Some(index) = parameters.iter().position(|name| *name == written.name)
        {
            return scope.arguments.get(index).cloned().unwrap_or_else(invalid);
        }
        let name = match self.program.resolve(&scope.declared, written) {
            ResolvedType::Basic(_) => return Type::Basic(written.name.as_str().into()),
            ResolvedType::Interface => return invalid(),
            ResolvedType::Declared(declared) if declared.package.owner != Owner::BuiltIn => {
                let instantiations =
                    if written.arguments.is_empty() { 0 } else { scope.instantiations + 1 };
                if instantiations > MAX_INSTANTIATIONS {
                    return invalid();
                }
                let arguments =
                    written.arguments.iter().map(|argument| self.lower(scope, argument));
                let arguments = arguments.collect();
                return Type::Named(self.enqueue(&declared, arguments, instantiations));
            }
            // The outlines that schemas are made from leave out what JSON does not show.
            ResolvedType::Declared(outline) => {
                Name::new(outline.package.import_path.as_str(), outline.name())
            }
            ResolvedType::Unknown(unknown) => Name::new(unknown.import_path, &unknown.name),
        };
        let file = scope.declared.file();
        let is_dotted = |import: &&Import| import.name.as_deref() == Some(".");
        match (written.qualifier.as_deref(), &*written.name) {
            (None, "uintptr" | "complex64" | "complex128") => Type::Basic(name.name),
            (None, _) => match file.imports.iter().filter(is_dotted).collect::<Vec<_>>()[..] {
                [] if scope.declared.package.owner == Owner::Project => invalid(),
                [import] => self.without_source(Name::new(import.path.as_str(), &name.name)),
                _ => Type::Named(name),
            },
            (Some(_), "Pointer") if &*name.import_path == "unsafe" => invalid(),
            (Some(qualifier), _) => {
                let mut imports = file.imports.iter();
                match imports.find(|import| import.path == *name.import_path) {
                    None => return invalid(),
                    Some(import) if import.name.is_none() => {
                        let path = Arc::clone(&name.import_path);
                        self.types.package_names.entry(path).or_insert_with(|| qualifier.into());
                    }
                    Some(_) => {}
                }
                self.without_source(name)
            }
        }
    }

    fn without_source(&mut self, name: Name) -> Type {
        if !self.types.declarations.contains_key(&name)
            && let Some(declaration) = built_in::declaration(&name)
        {
            if let Type::Named(target) = &declaration.definition {
                self.without_source(target.clone());
            }
            let folder = name_of(&name.import_path).to_owned();
            self.types.package_names.insert(Arc::clone(&name.import_path), folder);
            self.types.declarations.insert(name.clone(), declaration);
        }
        Type::Named(name)
    }

    fn manual_methods(&mut self, declared: &TypeRef) -> ManualMethods {
        let package = &declared.package;
        let mut manual = ManualMethods::default();
        // A generated file hides from the generator only if it has the usual build constraint.
        if !self.root_folders.contains(package.folder.as_str()) {
            let by_type =
                self.visible_generated.entry(package.folder.clone()).or_insert_with(|| {
                    let program = self.program;
                    methods_by_type(
                        &program.generated_files(package, |name| name.contains("deepcopy")),
                    )
                });
            manual = by_type.get(declared.name()).copied().unwrap_or_default();
        }
        for (file, method) in declared.methods() {
            // deepcopy-gen's file may have any name, and a build constraint in the old form alone.
            let is_own_output = || {
                self.root_folders.contains(package.folder.as_str())
                    && CodeGenerator::of_output(file.text.as_bytes())
                        == Some(CodeGenerator::Deepcopy)
            };
            if method.name.starts_with("DeepCopy")
                && !(self.dialect == Dialect::Gengo && is_own_output())
            {
                add_method(&mut manual, method);
            }
        }
        if matches!(declared.declaration().definition, TypeExpr::Interface)
            && interface_copies_itself(declared)
        {
            manual.deep_copy = Some(Receiver::Value);
        }
        manual
    }
}

fn methods_by_type(files: &[GoFile]) -> HashMap<String, ManualMethods> {
    let mut by_type = HashMap::default();
    for method in files.iter().flat_map(|file| &file.functions) {
        if let Some(receiver) = &method.receiver {
            add_method(by_type.entry(receiver.type_name.clone()).or_default(), method);
        }
    }
    by_type
}

/// `hasDeepCopyMethod` and `hasDeepCopyIntoMethod`.
fn add_method(manual: &mut ManualMethods, method: &Function) {
    let Some(receiver) = &method.receiver else { return };
    let is_receiver_type = |parameter: &Parameter, as_pointer: bool| {
        matches!(parameter.definition, TypeExpr::Pointer(_)) == as_pointer
            && (parameter.definition.pointee_name())
                .is_some_and(|name| name.qualifier.is_none() && name.name == receiver.type_name)
    };
    match (&*method.name, &method.signature.parameters[..], &method.signature.results[..]) {
        ("DeepCopy", [], [result]) if is_receiver_type(result, receiver.is_pointer) => {
            manual.deep_copy =
                Some(if receiver.is_pointer { Receiver::Pointer } else { Receiver::Value });
        }
        ("DeepCopyInto", [out], []) if is_receiver_type(out, true) => {
            manual.has_deep_copy_into = true;
        }
        _ => {}
    }
}

/// Whether the interface `I` lists `DeepCopy() I`. The syntax tree keeps no methods of interfaces.
fn interface_copies_itself(declared: &TypeRef) -> bool {
    let text = &declared.file().text;
    let tokens = Lexer::within(text, declared.declaration().name_span.end..text.len()).tokens();
    let mut depth = 0;
    let inside = tokens.take_while(|token| {
        depth += i32::from(token.kind == TokenKind::Open(Bracket::Curly));
        depth -= i32::from(token.kind == TokenKind::Close(Bracket::Curly));
        depth > 0 || token.kind != TokenKind::Close(Bracket::Curly)
    });
    let words: Vec<&str> = inside.map(|token| &text[token.span()]).collect();
    words.windows(4).any(|method| method == ["DeepCopy", "(", ")", declared.name()])
}
