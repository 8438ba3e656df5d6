# Checks our DTAN against its authors' accuracies, at the settings that they report for each data
# set (github.com/BGU-CS-VIL/dtan). They picked those on the test splits, so this validates the code
# and compares no methods. The data sets are ten of the twelve in accuracy.yaml.
name: dtan-check
classes: all
classify: true
smoothing: 0
datasets: [ArrowHead, CBF, Coffee, ECG200, ECGFiveDays, GunPoint, ItalyPowerDemand,
           SonyAIBORobotSurface1, SonyAIBORobotSurface2, TwoLeadECG]
methods:
  dtan-1-0.5-0.001:
    {method: dtan-smooth, recurrences: 1, lambda_smooth: 0.5, lambda_var: 0.001,
     datasets: [ECG200, ItalyPowerDemand]}
  dtan-1-0.5-0.01:
    {method: dtan-smooth, recurrences: 1, lambda_smooth: 0.5, lambda_var: 0.01,
     datasets: [ArrowHead, SonyAIBORobotSurface1]}
  dtan-2-0.5-0.01:
    {method: dtan-smooth, recurrences: 2, lambda_smooth: 0.5, lambda_var: 0.01,
     datasets: [Coffee]}
  dtan-2-1.0-0.01:
    {method: dtan-smooth, recurrences: 2, lambda_smooth: 1.0, lambda_var: 0.01,
     datasets: [SonyAIBORobotSurface2]}
  dtan-4-0.5-0.001:
    {method: dtan-smooth, recurrences: 4, lambda_smooth: 0.5, lambda_var: 0.001,
     datasets: [ECGFiveDays]}
  dtan-4-0.5-0.01:
    {method: dtan-smooth, recurrences: 4, lambda_smooth: 0.5, lambda_var: 0.01,
     datasets: [CBF, TwoLeadECG]}
  dtan-4-1.0-0.01:
    {method: dtan-smooth, recurrences: 4, lambda_smooth: 1.0, lambda_var: 0.01,
     datasets: [GunPoint]}
