//! Chooses a proxy as curl does. ureq's own choice ignores the scheme and most forms of `NO_PROXY`.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::ci::variable;

/// The variable that names the proxy for `api`, and its value.
pub fn choose(api: &Uri) -> Option<(String, String)> {
    let set = |name: &str| {
        [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
    };
    let proxy = set(&format!("{}_proxy", api.scheme_str()?)).or_else(|| set("all_proxy"));
    proxy.filter(|_| !set("no_proxy").is_some_and(|(_, list)| is_exempt(api, &list)))
}

fn is_exempt(api: &Uri, list: &str) -> bool {
    let address = |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let host = api.host().and_then(address);
    let mut names = Proxy::builder(ProxyProtocol::Http);
    for entry in list.split([',', ' ', '\t']).map(|entry| entry.trim_start_matches('.')).filter(|it| !it.is_empty()) {
        match entry.parse::<IpNet>().ok().or_else(|| address(entry).map(IpNet::from)) {
            Some(range) if host.is_some_and(|host| range.contains(&host)) => return true,
            Some(_) => {}
            None => names = names.no_proxy(entry).no_proxy(&format!(".{entry}")),
        }
    }
    names.build().is_ok_and(|names| names.is_no_proxy(api))
}

/// Here and not under `tests/`, where a name that passes by the proxy would be looked up.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_itself_and_its_subdomains() {
        for (api, list, expected) in [
            ("https://git.corp.test", "other, corp.test", true),
            ("https://git.corp.test:8443", ".CORP.test", true),
            ("https://git.corp.test", "*.corp.test", true),
            ("https://corp.test", ".corp.test", true),
            ("https://notcorp.test", "corp.test,, .", false),
            ("https://corp.test", "git.corp.test", false),
            ("https://[fd00::1]", "fd00::/8", true),
            ("https://[::1]:8443", "::1", true),
        ] {
            assert_eq!(api.parse().ok().map(|api| is_exempt(&api, list)), Some(expected), "{api} in {list}");
        }
    }
}
