//! Which servers are trusted: those that the system vouches for, or a file that the user or the CI names.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;
use webpki::{EndEntityCert, KeyUsage};

use crate::cli::terminal::{log, one_line};

/// `files` hold certificates in PEM.
pub fn config(files: &[String]) -> Result<Arc<ClientConfig>, Error> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let named: Vec<_> = files.iter().flat_map(|file| read(file)).collect();
    let system = Verifier::new_with_extra_roots(named.clone(), crypto.clone())?;
    let builder = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(Trusted { system, named }));
    Ok(Arc::new(builder.with_no_client_auth()))
}

/// A bad file does not fail the run, as the system's store may be enough.
fn read(file: &str) -> Vec<CertificateDer<'static>> {
    let pem = std::fs::read(file).unwrap_or_default();
    let mut certificates: Vec<_> = CertificateDer::pem_slice_iter(&pem).flatten().collect();
    certificates.retain(|certificate| webpki::anchor_from_trusted_cert(certificate).is_ok());
    if certificates.is_empty() {
        log(format_args!("{}: no certificate in PEM can be read from this file", one_line(file)));
    }
    certificates
}

/// The system's checks, and one case that curl accepts and they refuse: the server presents the very certificate
/// that was named, and it calls itself an authority, as those of `openssl req -x509` do.
#[derive(Debug)]
struct Trusted {
    system: Verifier,
    named: Vec<CertificateDer<'static>>,
}

/// webpki checks the dates first, so this fault means that they hold.
fn is_current_authority(certificate: &CertificateDer, now: UnixTime) -> bool {
    EndEntityCert::try_from(certificate).is_ok_and(|certificate| {
        let fault = certificate.verify_for_usage(&[], &[], &[], now, KeyUsage::server_auth(), None, None).err();
        matches!(fault, Some(webpki::Error::CaUsedAsEndEntity))
    })
}

impl ServerCertVerifier for Trusted {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.named.contains(certificate) && is_current_authority(certificate, now) {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
            return Ok(ServerCertVerified::assertion());
        }
        self.system.verify_server_cert(certificate, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}
