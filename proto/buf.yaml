version: v2
lint:
  use:
    - STANDARD
    - COMMENT_MESSAGE
    - COMMENT_FIELD
    - COMMENT_RPC
breaking:
  use:
    - FILE
