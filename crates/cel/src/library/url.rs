//! `url`, `isURL` and the parts of a URL.
//!
//! Upstream: k8s.io/apiserver's `cel/library/urls.go`.

use Type::String as Str;
use crdvet_golang::url::Url;

use super::{Implementation, Library, Registry};
use crate::cost::ServerCharge;
use crate::value::{Extension, Table, fail};
use crate::{EvalError, EvalResult, Opaque, Type, Value};

const URL: Type = Type::Opaque(Opaque::Url);

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Kubernetes);
    registry.function("url", &[Str], URL, parse).server_costs(ServerCharge::Url);
    registry.function("isURL", &[Str], Type::Bool, |args| {
        Ok(Url::parse_request_uri(args[0].text()?).is_ok().into())
    });
    let parts: [(&str, Implementation); 4] = [
        ("getScheme", |args| Ok(url(args)?.scheme.clone().into())),
        ("getHost", |args| Ok(url(args)?.host.clone().into())),
        ("getHostname", |args| Ok(url(args)?.hostname().to_owned().into())),
        ("getPort", |args| Ok(url(args)?.port().to_owned().into())),
    ];
    for (name, run) in parts {
        registry.method(name, &[URL], Str, run).server_costs(ServerCharge::UrlPart { growth: 1 });
    }
    // Escaping turns a byte into at most three.
    registry
        .method("getEscapedPath", &[URL], Str, |args| Ok(url(args)?.escaped_path.clone().into()))
        .server_costs(ServerCharge::UrlPart { growth: 3 });
    registry
        .method("getQuery", &[URL], Type::map(Str, Type::list(Str)), query)
        .server_costs(ServerCharge::UrlPart { growth: 1 });
}

fn url<'v>(args: &'v [Value<'_>]) -> Result<&'v Url, EvalError> {
    if let Extension::Url(url) = args[0].extension()? {
        Ok(url)
    } else {
        Err(EvalError::no_overload())
    }
}

fn parse<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let text = args[0].text()?;
    // The server validates with `ParseRequestURI`, then calls `Parse`, which splits off the fragment.
    match Url::parse_request_uri(text).and_then(|_| Url::parse(text)) {
        Ok(url) => Ok(Extension::Url(url).into()),
        Err(cause) => fail!("URL parse error during conversion from string: {cause}"),
    }
}

fn query<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let mut table = Table::new();
    for (name, values) in url(args)?.query() {
        table.insert(name.into(), values.into_iter().map(Value::from).collect::<Vec<_>>().into());
    }
    Ok(table.into())
}
