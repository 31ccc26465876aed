$schema: https://json-schema.org/draft/2020-12/schema
title: An mlcbench study. docs/studies.md explains each key.
type: object
required: [study, datasets, methods]
additionalProperties: false
properties:
  study:
    type: string
    pattern: '^[^\W_][\w.-]{0,99}(?![\s\S])'
    description: letters, digits, '_', '-' and '.', beginning with a letter or digit
  title: {type: string}
  description: {type: string}
  seed: {type: integer, minimum: 0}
  claims: {$ref: "#/$defs/strings"}
  rank_by: {type: string}
  metrics: {$ref: "#/$defs/strings"}
  split: {$ref: "#/$defs/split"}
  search:
    type: object
    additionalProperties: false
    properties:
      budget: {$ref: "#/$defs/count"}
      folds: {type: integer, minimum: 2, maximum: 100}
      test_share: {$ref: "#/$defs/share"}
      metric: {type: [string, array], items: {type: string}, minItems: 1}
  decision: {$ref: "#/$defs/decision"}
  device: {enum: [cpu, cuda]}
  pca: {$ref: "#/$defs/pca"}
  tokens: {type: object}
  time_limit: {$ref: "#/$defs/seconds"}
  resources: {$ref: "#/$defs/resources"}
  save_models: {type: boolean}
  only:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/strings", minItems: 1}
      methods: {$ref: "#/$defs/strings", minItems: 1}
      variants: {$ref: "#/$defs/strings", minItems: 1}
      folds: {$ref: "#/$defs/count"}
  datasets:
    type: array
    minItems: 1
    items:
      # Other keys are the options of the file's reader, which checks them.
      type: [string, object]
      properties:
        name: {$ref: "#/$defs/name"}
        catalogue: {type: string}
        path: {type: string}
        split: {$ref: "#/$defs/split"}
        optional: {type: boolean}
        ranked: {type: boolean}
        credit: {type: string}
        note: {type: string}
        nature: {enum: [real, synthetic, substitute]}
        variants:
          type: object
          additionalProperties: false
          properties:
            missing: {type: array, minItems: 1, items: {type: number, minimum: 0, exclusiveMaximum: 1}}
            labels:
              type: array
              minItems: 1
              items: {if: {type: string}, then: {enum: [all]}, else: {$ref: "#/$defs/count"}}
            classes:
              type: array
              minItems: 1
              items:
                if: {type: string}
                then: {enum: [all]}
                else:
                  type: [array, object]
                  items: {type: string}
                  minItems: 2
                  required: [pairs]
                  additionalProperties: false
                  properties:
                    pairs: {$ref: "#/$defs/strings", minItems: 2}
  methods:
    type: array
    minItems: 1
    items:
      type: [string, object]
      additionalProperties: false
      properties:
        name: {$ref: "#/$defs/name"}
        method: {type: string}
        params: {type: object}
        search: {type: [object, boolean], additionalProperties: {type: array, minItems: 1}}
        resample: {type: [string, object, "null"]}
        scale: {type: string}
        pca: {$ref: "#/$defs/pca"}
        tokens: {type: object}
        decision: {$ref: "#/$defs/decision"}
        retrieval: {enum: [distance, shared_class, cosine]}
        datasets: {$ref: "#/$defs/strings"}
        variants: {$ref: "#/$defs/strings"}
        ranked: {type: boolean}
        time_limit: {$ref: "#/$defs/seconds"}
        resources: {$ref: "#/$defs/resources"}
$defs:
  name: {type: string, minLength: 1, maxLength: 80}
  strings: {type: array, items: {type: string}, uniqueItems: true}
  count: {type: integer, minimum: 1}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  seconds: {type: number, exclusiveMinimum: 0}
  pca: {type: [number, "null"], exclusiveMinimum: 0, maximum: 1}
  split:
    type: object
    additionalProperties: false
    properties:
      kind: {enum: [stratified, random, interleaved, given, per_class]}
      folds: {type: integer, minimum: 2, maximum: 1000}
      test_share: {$ref: "#/$defs/share"}
      repeats: {type: integer, minimum: 1, maximum: 1000}
      train_rows: {$ref: "#/$defs/count"}
      train: {$ref: "#/$defs/count"}
      test: {$ref: "#/$defs/count"}
  decision:
    type: object
    required: [rule]
    additionalProperties: false
    properties:
      rule: {enum: [own, threshold, tuned, per_label, top_k]}
      value: {type: number}
      metric: {type: string}
      k: {$ref: "#/$defs/count"}
    allOf:
      - {if: {required: [rule], properties: {rule: {const: threshold}}}, then: {required: [value]}}
      - {if: {required: [rule], properties: {rule: {const: top_k}}}, then: {required: [k]}}
  resources:
    type: object
    additionalProperties: false
    properties:
      threads: {$ref: "#/$defs/count"}
      mem_mb: {$ref: "#/$defs/count"}
      runtime: {$ref: "#/$defs/count"}
