"""A site on a real federation. It only calls out, and it opens no port."""

import logging
import ssl
import threading
import time
from contextlib import suppress
from typing import Any

from netage.cohort.federated import flower  # first, so that Flower reads its settings

# isort: split
import httpx
from flwr.common.constant import HEARTBEAT_MIN_INTERVAL, SUPERLINK_NODE_ID
from flwr.common.serde import message_from_proto, message_to_proto
from flwr.proto import fleet_pb2, heartbeat_pb2, node_pb2
from flwr.supercore.primitives.asymmetric import bytes_to_private_key, public_key_to_bytes
from flwr.supernode.fleet_http_client import FleetHttpClient
from flwr.supernode.node_auth_http_interceptor import NodeAuthHttpInterceptor

from netage.cohort.federated.keys import AUTHORITY, KEY, read_key
from netage.cohort.federated.site import Site
from netage.errors import InputError
from netage.io.files import FilePath

logger = logging.getLogger("netage")
_RETRY, _QUICKEST, _SLOWEST = 1, 0.01, 0.5  # seconds


def serve_site(site: Site, *, keys: FilePath, coordinator: str, stop: threading.Event | None = None) -> None:
    """Answer the coordinator until stopped, and connect again whenever it has been away.

    Args:
        keys: This site's folder from `make_keys`.
        coordinator: Its host and port.
    """
    address, stop, waiting = "{}:{}".format(*flower.host_and_port(coordinator)), stop or threading.Event(), False
    pem, authority = read_key(keys, KEY), read_key(keys, AUTHORITY)
    try:
        key = bytes_to_private_key(pem)
        client = FleetHttpClient.from_server_address(
            address, False, authority, [NodeAuthHttpInterceptor(key, key.public_key())]
        )
    except (ValueError, ssl.SSLError):
        raise InputError(f"{keys}: its keys are damaged. Ask for the folder again.") from None
    hello = fleet_pb2.ActivateNodeRequest(
        public_key=public_key_to_bytes(key.public_key()), heartbeat_interval=HEARTBEAT_MIN_INTERVAL
    )
    with client:
        while not stop.is_set():
            node = None
            try:
                node, waiting = node_pb2.Node(node_id=client.ActivateNode(hello).node_id), False
                logger.info("Connected to %s.", address)
                _answer(site, client, node, stop)
            except httpx.HTTPError as error:
                if node is None and isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 401:
                    raise InputError(f"{address} refuses this site's key, or this machine's clock is wrong.") from None
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise InputError(
                        f"{address} is not this federation's coordinator, or its certificate is not for that name."
                    ) from None
                if not waiting:
                    logger.info("Waiting for %s.", address)
                waiting = True
                stop.wait(_RETRY)


def _answer(site: Site, client: Any, node: Any, stop: threading.Event) -> None:
    done, pause = threading.Event(), _QUICKEST

    def beat() -> None:
        while not done.wait(HEARTBEAT_MIN_INTERVAL / 3):
            with suppress(httpx.HTTPError):
                client.SendNodeHeartbeat(
                    heartbeat_pb2.SendNodeHeartbeatRequest(node=node, heartbeat_interval=HEARTBEAT_MIN_INTERVAL)
                )

    threading.Thread(target=beat, daemon=True).start()
    try:
        while not stop.is_set():
            for message in map(
                message_from_proto, client.PullMessages(fleet_pb2.PullMessagesRequest(node=node)).messages_list
            ):
                data, about = site.answer(flower.unwrapped(message)), message.metadata
                if site.last_problem:
                    logger.warning("%s", site.last_problem)
                reply, tree = flower.wrapped(data, about.run_id, node.node_id, SUPERLINK_NODE_ID, about)
                client.PushMessages(
                    fleet_pb2.PushMessagesRequest(
                        node=node, messages_list=[message_to_proto(reply)], message_object_trees=[tree]
                    )
                )
                pause = _QUICKEST
            time.sleep(pause := min(1.2 * pause, _SLOWEST))
    finally:
        done.set()
        with suppress(httpx.HTTPError):
            client.DeactivateNode(fleet_pb2.DeactivateNodeRequest(node_id=node.node_id))
