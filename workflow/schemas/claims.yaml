$schema: https://json-schema.org/draft/2020-12/schema
description: A paper's claims. docs/claims.md explains each test.
type: object
required: [paper, claims]
additionalProperties: false
properties:
  paper: {type: string, minLength: 1}
  title: {type: string}
  source: {type: string}
  claims: {type: array, minItems: 1, items: {$ref: "#/$defs/claim"}}

$defs:
  names: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  name_or_average: {type: [string, array], minItems: 1, items: {type: string}}
  several: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/name_or_average"}}
  claim:
    type: object
    required: [id, says, test]
    additionalProperties: false
    properties:
      id: {type: string, minLength: 1}
      says: {type: string}
      where: {type: string}
      note: {type: string}
      test:
        enum: [better, no_gain, no_difference, best, wins_most, best_on_most, differ, ranks_above,
               nemenyi_above, nemenyi_tied, trend, value, artefact, profile, untestable]
      method: {$ref: "#/$defs/name_or_average"}
      than: {$ref: "#/$defs/several"}
      among: {$ref: "#/$defs/names", minItems: 2}
      metrics: {$ref: "#/$defs/several"}
      datasets: {$ref: "#/$defs/names"}
      variant: {type: string}
      across: {type: boolean}
      substitute: {type: boolean}
      require: {enum: [all, most]}
      margin: {type: number, exclusiveMinimum: 0}
      along:
        if: {type: string}
        then: {enum: [label_count]}
        else:
          type: object
          minProperties: 1
          maxProperties: 1
          additionalProperties: false
          properties:
            variants: {$ref: "#/$defs/names", minItems: 2}
            methods: {$ref: "#/$defs/names", minItems: 2}
      gets: {enum: [better, worse]}
      stated: {type: number}
      tolerance: {type: number, minimum: 0}
      at_least: {type: number}
      at_most: {type: number}
      relative: {type: boolean}
      artefact: {type: string}
      column: {type: string}
      with: {type: string}
      rows: {type: object}
      statistic: {enum: [each, mean, fall, late_fall, rank_correlation]}
      field: {enum: [rows, features, labels, cardinality, density, label_sets, mean_ir, max_ir, scumble]}
      reason: {type: string}
    dependentRequired:
      stated: [tolerance]
      tolerance: [stated]
      relative: [than]
    allOf:
      - if: {required: [test], properties: {test: {enum: [better, no_gain, no_difference, best, wins_most, best_on_most]}}}
        then: {required: [method, than, metrics]}
      - if: {required: [test], properties: {test: {const: differ}}}
        then: {required: [among, metrics]}
      - if: {required: [test], properties: {test: {enum: [ranks_above, nemenyi_above, nemenyi_tied]}}}
        then:
          required: [method, among, metrics]
          properties: {method: {type: string}, than: {$ref: "#/$defs/names"}}
      - if: {required: [test], properties: {test: {const: trend}}}
        then:
          required: [along, gets, metrics]
          if: {properties: {along: {type: object, required: [methods]}}}
          else: {required: [method]}
      - if: {required: [test], properties: {test: {const: value}}}
        then: {required: [method, metrics]}
      - if: {required: [test], properties: {test: {const: artefact}}}
        then: {required: [method, artefact, column], properties: {method: {type: string}}}
      - if: {required: [statistic], properties: {statistic: {const: rank_correlation}}}
        then: {required: [with]}
      - if: {required: [test], properties: {test: {const: profile}}}
        then: {required: [field]}
      - if: {required: [test], properties: {test: {enum: [value, artefact, profile]}}}
        then:
          if: {anyOf: [{required: [at_least]}, {required: [at_most]}]}
          else: {required: [stated]}
      - if: {required: [across], properties: {across: {const: true}}}
        then: {properties: {test: {enum: [better, no_gain, no_difference, wins_most, best_on_most]}}}
      - if: {required: [test], properties: {test: {const: untestable}}}
        then: {required: [reason]}
