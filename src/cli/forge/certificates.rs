//! Which servers are trusted: those that the system vouches for, or a file that the user or the CI names.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError as Fault, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;
use webpki::{EndEntityCert, KeyUsage};

use crate::cli::terminal::{log, one_line};

/// `files` hold certificates in PEM. Without `is_used` nothing is trusted, so that plain HTTP needs no certificates.
pub fn config(files: &[String], is_used: bool) -> Result<ClientConfig, Error> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(crypto.clone()).with_safe_default_protocol_versions()?;
    if !is_used {
        return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
    }
    let named: Vec<_> = files.iter().flat_map(|file| read(file)).collect();
    let system = Verifier::new_with_extra_roots(named.clone(), crypto)?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(Trusted { system, named })).with_no_client_auth())
}

/// The next step, if `error` is a refused certificate. Trusting one cures neither its dates nor its names.
pub fn advice(error: &(dyn std::error::Error + 'static)) -> Option<&'static str> {
    // The `source` of an I/O error skips the error that it wraps.
    if let Some(wrapped) = error.downcast_ref::<std::io::Error>().and_then(|error| error.get_ref()) {
        return advice(wrapped);
    }
    let Some(Error::InvalidCertificate(fault)) = error.downcast_ref() else { return advice(error.source()?) };
    Some(match fault {
        Fault::NotValidForName | Fault::NotValidForNameContext { .. } => {
            "give --api-url a host that is among the certificate's subject alternative names"
        }
        Fault::Expired | Fault::ExpiredContext { .. } | Fault::NotValidYet | Fault::NotValidYetContext { .. } => {
            "renew the certificate, or correct this machine's clock"
        }
        _ => "add its authority to the system's store, or name it in SSL_CERT_FILE",
    })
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

/// webpki checks the dates first, so `CaUsedAsEndEntity` means that the certificate has not expired.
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
