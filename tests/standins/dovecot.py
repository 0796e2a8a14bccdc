"""A real Dovecot on loopback, with a folder, a certificate and a user of its own."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from imapclient import IMAPClient

USER, PASSWORD = "owner@home.example", 'pä ß"w\\örd#{7} $(x'
PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")

_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
first_valid_gid = 1
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
auth_failure_delay = 0
mail_location = maildir:{root}/mail
mail_fsync = never
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail
}}
namespace inbox {{
  inbox = yes
  mailbox "Entwürfe" {{
    special_use = \\Drafts
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, root):
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.port, self.tls_port = one.getsockname()[1], other.getsockname()[1]
        self.certificate = root / "cert.pem"
        login = {"IMAP_HOST": "127.0.0.1", "IMAP_USER": USER, "IMAP_PASSWORD": PASSWORD}
        self.settings = login | {"IMAP_PORT": self.port, "IMAP_SECURITY": "none"}

    def client(self):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=20)
        client.plain_login(USER, PASSWORD)
        return client


@contextmanager
def running():
    # Not pytest's folder: a socket's path has to be short, and under root the mail's owner has to reach it.
    with TemporaryDirectory() as folder:
        server = Dovecot(root := Path(folder))
        _prepare(root, server)
        with subprocess.Popen([PROGRAM, "-F", "-c", root / "dovecot.conf"]) as process:
            try:
                _wait(server, process)
                yield server
            finally:
                process.terminate()


def _prepare(root, server):
    owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    root.chmod(0o755)
    (root / "mail").mkdir()
    os.chown(root / "mail", owner.pw_uid, owner.pw_gid)
    (root / "users").write_text(f"{USER}:{{PLAIN.HEX}}{PASSWORD.encode().hex()}\n")
    (root / "users").chmod(0o644)
    names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
    config = _CONFIG.format(root=root, port=server.port, tls_port=server.tls_port, **names)
    (root / "dovecot.conf").write_text(config, encoding="utf-8")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=dovecot"
    rest = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{request} {rest}".split(), cwd=root, check=True, capture_output=True)


def _wait(server, process):
    for _ in range(400):
        assert process.poll() is None, "Dovecot did not start"
        try:
            server.client().logout()
            return
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise TimeoutError("Dovecot did not answer")
