"""fibre-idle-v1, the smallest agent for the fibre game: it waits until the survey ends."""

import json
import sys

if __name__ == "__main__":
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["message_type"] == "decision_request":
            response = {
                "protocol_version": "participant-agent-protocol-v4",
                "message_type": "decision_response",
                "decision_sequence": message["decision_sequence"],
                "action": "wait",
                "until_utc": message["payload"]["survey_end_utc"],
                "reason": "this agent never observes",
            }
            print(json.dumps(response), flush=True)
