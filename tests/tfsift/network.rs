//! Proxies and certificates. Every server and proxy is on loopback.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rcgen::{BasicConstraints, Certificate, CertificateParams, IsCa, Issuer, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::comment::changing_to;
use crate::forge_mock::{Mock, TOKEN};
use crate::support::*;

/// Runs in GitLab's CI, with `pem` in the file `ca.pem`.
fn post(mock: &Mock, pem: &str, variables: &[(&str, &str)]) -> Ran {
    let (directory, api) = (repository(&[("ca.pem", pem)]), format!("{}/api/v4", mock.url));
    let mut command = tfsift(directory.path(), &["comment", "--api-url", &api, "--repo", "o/r", "--pr", "5"]);
    command.envs([("GITLAB_CI", "true"), ("TFSIFT_TOKEN", TOKEN)]).envs(variables.iter().copied());
    run(&mut command, changing_to("new"))
}

/// An HTTP and SOCKS5 proxy that leads only to the mock. Gives its address, and whether it was used.
fn proxy_to(mock: &Mock) -> (String, Arc<AtomicBool>) {
    let (listener, used) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(false)));
    let result = (listener.local_addr().unwrap().to_string(), used.clone());
    let target = mock.url.split_once("//").unwrap().1.to_owned();
    std::thread::spawn(move || {
        for client in listener.incoming().map(Result::unwrap) {
            used.store(true, Ordering::SeqCst);
            let mut server = TcpStream::connect(&target).unwrap();
            let early = greet(&client).unwrap();
            server.write_all(early.replacen(&format!("http://{target}"), "", 1).as_bytes()).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                std::thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
            }
        }
    });
    result
}

/// Gives the head of the request, if the client sends that to the proxy in place of asking for a tunnel.
fn greet(mut client: &TcpStream) -> io::Result<String> {
    let mut head = vec![0; 2];
    client.read_exact(&mut head)?;
    if let [5, methods] = head[..] {
        client.read_exact(&mut vec![0; methods.into()])?;
        client.write_all(&[5, 0])?;
        client.read_exact(&mut [0; 10])?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        return Ok(String::new());
    }
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        client.read_exact(&mut byte)?;
        head.extend(byte);
    }
    if head.starts_with(b"CONNECT") {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        head.clear();
    }
    Ok(String::from_utf8(head).unwrap())
}

/// As `openssl req -x509` makes it.
fn authority(host: &str) -> CertificateParams {
    let mut parameters = CertificateParams::new([host.to_owned()]).unwrap();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters
}

#[allow(deprecated)]
fn serving(certificate: &Certificate, key: &KeyPair) -> Mock {
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let key = crypto.key_provider.load_private_key(PrivateKeyDer::Pkcs8(key.serialize_der().into())).unwrap();
    let identity = SingleCertAndKey::from(CertifiedKey::new(vec![certificate.der().clone()], key));
    let builder = ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions().unwrap();
    Mock::start_with(Some(builder.with_no_client_auth().with_cert_resolver(Arc::new(identity))))
}

#[test]
fn the_proxy_is_chosen_by_scheme_and_no_proxy() {
    let key = KeyPair::generate().unwrap();
    let certificate = authority("127.0.0.1").self_signed(&key).unwrap();
    for (is_tls, name, scheme, no_proxy, is_used) in [
        (false, "http_proxy", "http://", "", true),
        (false, "HTTP_PROXY", "", "10.0.0.0/8, 127.0.0.10", true),
        (false, "HTTPS_PROXY", "http://", "", false),
        (true, "HTTPS_PROXY", "http://", "", true),
        (true, "HTTP_PROXY", "http://", "", false),
        (true, "ALL_PROXY", "socks5://", "", true),
        (false, "ALL_PROXY", "http://", "other.test, 127.0.0.1", false),
        (false, "ALL_PROXY", "http://", "*.other.test 127.0.0.1", false),
        (false, "ALL_PROXY", "socks5://", "127.0.0.9/8", false),
        (false, "ALL_PROXY", "http://", "*", false),
    ] {
        let mock = if is_tls { serving(&certificate, &key) } else { Mock::start() };
        let (address, used) = proxy_to(&mock);
        let variables = [(name, &*format!("{scheme}{address}")), ("NO_PROXY", no_proxy), ("SSL_CERT_FILE", "ca.pem")];
        let ran = post(&mock, &certificate.pem(), &variables);
        assert_eq!((ran.status, used.load(Ordering::SeqCst)), (0, is_used), "{variables:?}: {}", ran.err);
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_named_without_its_password() {
    let mock = Mock::start();
    let ran = post(&mock, "", &[("ALL_PROXY", "ftp://me:hunter3@127.0.0.1")]);
    assert!(ran.status == 1 && ran.err.contains("ALL_PROXY must") && !ran.err.contains("hunter3"), "{ran:?}");
    assert!(mock.state().methods.is_empty());
}

#[test]
fn either_variable_names_an_authority_or_the_servers_own_certificate() {
    let [root_key, key] = [(); 2].map(|()| KeyPair::generate().unwrap());
    let root = authority("127.0.0.1").self_signed(&root_key).unwrap();
    let leaf = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let issued = leaf.signed_by(&key, &Issuer::new(authority("127.0.0.1"), &root_key)).unwrap();
    for mock in [serving(&root, &root_key), serving(&issued, &key)] {
        let ran = post(&mock, "", &[("SSL_CERT_FILE", "ca.pem")]);
        assert!(ran.status == 1 && ran.err.contains("ca.pem: no certificate"), "{ran:?}");
        assert!(post(&mock, "", &[]).err.contains("SSL_CERT_FILE") && mock.state().methods.is_empty());
        for name in ["SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE"] {
            let ran = post(&mock, &root.pem(), &[(name, "ca.pem")]);
            assert_eq!(ran.status, 0, "{name}: {}", ran.err);
        }
    }
}

#[test]
fn a_named_certificate_is_still_verified() {
    let [key, other_key] = [(); 2].map(|()| KeyPair::generate().unwrap());
    let mut expired = authority("127.0.0.1");
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    let [good, expired, misnamed] =
        [authority("127.0.0.1"), expired, authority("other.test")].map(|each| each.self_signed(&key).unwrap());
    let lookalike = authority("127.0.0.1").self_signed(&other_key).unwrap();
    for (mock, named, says) in [
        (serving(&expired, &key), &expired, "renew"),
        (serving(&misnamed, &key), &misnamed, "alternative names"),
        (serving(&lookalike, &other_key), &good, "SSL_CERT_FILE"),
        (serving(&good, &other_key), &good, "BadSignature"),
    ] {
        let ran = post(&mock, &named.pem(), &[("SSL_CERT_FILE", "ca.pem")]);
        assert!(ran.status == 1 && ran.err.contains(says) && mock.state().methods.is_empty(), "{ran:?}");
    }
}

#[test]
fn a_proxy_variable_in_lower_case_comes_first() {
    let mock = Mock::start();
    let [(lower, used), (upper, _)] = [proxy_to(&mock), proxy_to(&mock)];
    let ran = post(&mock, "", &[("HTTP_PROXY", &upper), ("http_proxy", &lower)]);
    assert!(ran.status == 0 && used.load(Ordering::SeqCst), "{ran:?}");
}
