- id: traversal
  input_state:
    observation: "Path traversal: a name leads outside the folder."
  expected:
    top_n: 1
    required_fingerprints: ["properties_provided::no-path-traversal::*"]
    forbidden_fingerprints: ["out_of_scope::*"]
