# conda env create -f environment.yml, from the root of a checkout
name: lrbm-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15  # NumPy below 2.5, which numba-cuda needs, has no build for 3.15
  - bokeh>=3.9,<3.11
  - filelock>=3.13
  - holoviews>=1.21
  - jinja2>=3
  - llvmlite>=0.45
  - loky>=3.4
  - markdown-it-py>=3
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - numba>=0.62,<0.69
  - numpy>=2.0,<2.5
  - panel>=1.9.6,<1.12
  - param>=2.3
  - pillow>=11
  - platformdirs>=4
  - psutil>=5.9.4
  - pyyaml>=6
  - scipy>=1.13
  - segno>=1.6
  - threadpoolctl>=3.5
  - tornado>=6.3
  - tqdm>=4.66
  - pip
  - pip:
      - cuda-bindings>=13,<14; sys_platform != "darwin"
      - cuda-core>=1,<2; sys_platform != "darwin"
      - numba-cuda[cu13]>=0.30.4,<0.31; sys_platform != "darwin"
      - -e .
