# Conformance checks that call a test tool, which a prompt server has no reason to have.
# Any other failure or warning fails the run, and so does an entry here that passes.
server:
  # Both call `test_missing_capability`, a tool that demands sampling.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # Calls `test_streaming_elicitation`. The same exchange on prompts/get is checked by
  # input-required-result-non-tool-request.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  # Calls `test_logging_tool`, a tool that sends log messages to the client.
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # Calls `test_trigger_prompt_change` to change the list. `run` checks the same notification
  # by adding a pack.
  - server-stateless:sep-2575-server-sends-prompts-list-changed-on-subscription
  # Every check needs a tool that has a parameter marked `x-mcp-header`.
  - http-custom-header-server-validation
