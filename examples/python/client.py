"""Calls a running server: python client.py [TARGET]. See ../README.md for the stubs."""

import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from mulgame.v1 import solver_pb2 as pb
from mulgame.v1.solver_pb2_grpc import SolverServiceStub

QUERIES = 1_000_000
SERVICE_CONFIG = Path(__file__).parents[2] / "deploy" / "service-config.json"


def requests() -> Iterator[pb.SolveStreamRequest]:
    """gRPC runs this on a thread of its own, as fast as the server reads. Target 0 is invalid."""
    for target in range(QUERIES):
        query = pb.Query(game=pb.GAME_EXACT, target=str(target))
        yield pb.SolveStreamRequest(query=query, id=str(target))


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
    options = [("grpc.service_config", SERVICE_CONFIG.read_text())]
    if "," in address:
        # gRPC would send the whole list as the authority, which the server rejects.
        options.append(("grpc.default_authority", "mulgame"))
    with grpc.insecure_channel(address, options) as channel:
        client = SolverServiceStub(channel)

        query = pb.Query(game=pb.GAME_REACH, target="1000")
        verdict = client.Solve(pb.SolveRequest(query=query), timeout=10).verdict
        print(f"reach 1000: {pb.Outcome.Name(verdict.outcome)}, best move {verdict.best_move}")

        answered = wins = 0
        for response in client.SolveStream(requests()):
            answered += 1
            if response.HasField("error"):
                # One query failed, and the stream goes on.
                print(f"query {response.id} failed: {response.error.reason}")
            elif response.verdict.outcome == pb.OUTCOME_FIRST_PLAYER_WINS:
                wins += 1
        print(f"{answered} queries answered; the first player wins {wins}")


if __name__ == "__main__":
    main()
