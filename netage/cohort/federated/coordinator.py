"""The coordinator of a real federation: Flower's SuperLink in this process, open to the sites' keys alone."""

import base64
import logging
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self

from netage.cohort.federated import flower  # first, so that Flower reads its settings

# isort: split
import uvicorn
from flwr.common.constant import NOOP_ACCOUNT_NAME, NOOP_FLWR_AID, SUPERLINK_NODE_ID, SubStatus
from flwr.supercore.constant import FLEET_HTTP_PUBLIC_KEY_HEADER, NOOP_FEDERATION_ID, NodeStatus, TaskType
from flwr.superlink.main import create_app
from starlette.datastructures import Headers
from starlette.responses import Response

from netage.cohort.federated.federation import Federation
from netage.cohort.federated.keys import CERTIFICATE, KEY, SITES, read_key
from netage.errors import InputError
from netage.io.files import FilePath, as_path

logger = logging.getLogger("netage")
_OPEN = {
    f"/v1/fleet/{call}"
    for call in ("activate-node", "deactivate-node", "send-node-heartbeat", "pull-messages", "push-messages")
}
_POLL = 0.01


class Coordinator(Federation):
    """Within ``with``, it can be given as the `sites` of `federated_study`, `federated_regression` and `federated_cox`.

    Args:
        keys: The coordinator's folder from `make_keys`. Its sites are those whose public keys are in it.
        listen: The address and port to listen on. Port 0 takes a free one, which `port` then has.
        patience: The seconds to wait for a site that is not connected, before the run stops and names it.
    """

    def __init__(self, keys: FilePath, *, listen: str = f"127.0.0.1:{flower.PORT}", patience: float = 600) -> None:
        self._folder, self._address, self.patience = as_path(keys), flower.host_and_port(listen), patience
        read_key(keys, KEY), read_key(keys, CERTIFICATE)
        self._keys = {file.stem: file.read_bytes() for file in (self._folder / SITES).glob("*.pem")}
        if not self._keys:
            raise InputError(f"{keys}: has no site's key in {SITES}/.")
        super().__init__(self._keys)

    def __enter__(self) -> Self:
        self._app = create_app()
        self._app.state.enable_supernode_auth, self._state = True, self._app.state.linkstate_factory.state()
        self._nodes = {
            name: self._state.create_node(NOOP_FLWR_AID, NOOP_ACCOUNT_NAME, key, 0) for name, key in self._keys.items()
        }
        tls = {"ssl_certfile": self._folder / CERTIFICATE, "ssl_keyfile": self._folder / KEY}
        settings = uvicorn.Config(
            self._gate,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            timeout_graceful_shutdown=2,
            **tls,
        )
        try:
            settings.load()
            listening = socket.create_server(self._address)
        except OSError as error:
            raise InputError(
                f"The coordinator cannot listen on {self._address[0]}:{self._address[1]} with these keys ({error})."
            ) from None
        self.port: int = listening.getsockname()[1]
        self._server = uvicorn.Server(settings)
        self._thread = threading.Thread(target=self._server.run, args=[[listening]], daemon=True)
        self._thread.start()
        logger.info("Listening on %s:%d for %s.", self._address[0], self.port, ", ".join(self.names))
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()

    async def _gate(self, scope: Any, receive: Any, send: Any) -> None:
        """Flower checks the signature. What is not a known key's call of the Fleet API does not get that far."""
        key = Headers(scope=scope).get(FLEET_HTTP_PUBLIC_KEY_HEADER)
        known = any(key == base64.b64encode(each).decode() for each in self._keys.values())
        await (self._app if known and scope["path"] in _OPEN else Response(status_code=404 if known else 401))(
            scope, receive, send
        )

    def exchange(self, requests: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        state = self._state
        run = state.create_run(None, None, None, {}, NOOP_FEDERATION_ID, None, NOOP_FLWR_AID, TaskType.SERVER_APP)
        task = state.get_run_info(run_ids=[run])[0].primary_task_id
        state.claim_task(task), state.activate_task(task)
        waiting, away = dict(requests), dict[str, float]()
        sent: dict[str, tuple[str, str]] = {}  # the message, and the connection of the site that it was for
        try:
            while waiting:
                state.acknowledge_task_heartbeat(task)
                for name in list(waiting):
                    (node,) = state.get_node_info(node_ids=[self._nodes[name]])
                    replies = state.get_message_res({sent[name][0]}, run) if name in sent else []
                    if replies and replies[0].has_content():
                        del waiting[name]
                        yield name, flower.unwrapped(replies[0])
                    elif node.status != NodeStatus.ONLINE:
                        sent.pop(name, None)
                        self._wait_for(name, away, was_here=bool(node.last_activated_at))
                    elif replies or name not in sent or sent[name][1] != node.last_activated_at:
                        message, tree = flower.wrapped(waiting[name], run, SUPERLINK_NODE_ID, node.node_id)
                        state.store_message_and_object_tree(message, tree, state.start_session(run))
                        sent[name] = message.metadata.message_id, node.last_activated_at
                        away.pop(name, None)
                time.sleep(_POLL)
        finally:
            state.finish_task(task, SubStatus.COMPLETED, "")
            state.cleanup_run(run)

    def _wait_for(self, name: str, away: dict[str, float], was_here: bool) -> None:
        if name not in away:
            logger.log(
                logging.WARNING if was_here else logging.INFO,
                "Waiting for the site %s%s.",
                name,
                ", which has dropped out" * was_here,
            )
        if time.monotonic() - away.setdefault(name, time.monotonic()) > self.patience:
            raise InputError(
                f"The site {name} has {'dropped out' if was_here else 'not connected'}, and no result is made without "
                "it. Once it is back, the same command goes on from the last answers."
            )
