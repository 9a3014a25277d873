"""A private certificate authority, and a certificate from it for 127.0.0.1."""

import trustme


class Certificates:
    def __init__(self, folder):
        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1")
        self.ca, self.cert, self.key, self.cert_and_key = (
            str(folder / f"{name}.pem") for name in ("ca", "cert", "key", "cert-and-key")
        )
        authority.cert_pem.write_to_path(self.ca)
        issued.cert_chain_pems[0].write_to_path(self.cert)
        issued.private_key_pem.write_to_path(self.key)
        issued.private_key_and_cert_chain_pem.write_to_path(self.cert_and_key)
