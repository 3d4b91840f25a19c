# All that nashcert needs, from conda-forge and with no root. scripts/conda builds in it.
name: nashcert
channels: [conda-forge]
dependencies:
  - gxx>=16
  - cmake>=4.4
  - ninja
  - cli11
  - eigen
  - fmt
  - gmp
  - libboost-devel
  - libflint
  - libzip
  - mpfr
  - rapidcheck
  - simdjson
  - tbb-devel
  - tsl_robin_map
  - python>=3.10
  - pip
  - numpy
  - nanobind
  - scikit-build-core
