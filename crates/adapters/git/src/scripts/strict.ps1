# Runs $conciergeLines, a project's `setup` or `check`, so that any statement that fails ends it.
$ErrorActionPreference = 'Stop'
foreach ($conciergeLine in [scriptblock]::Create($conciergeLines).Ast.EndBlock.Statements) {
    $conciergeIsChain = $conciergeLine.GetType().Name -eq 'PipelineChainAst'
    # From PowerShell 7.4, this covers the programs inside a pipe or a block too. It would end `a || b` before `b`.
    $PSNativeCommandUseErrorActionPreference = -not $conciergeIsChain
    $global:LASTEXITCODE = 0
    Invoke-Expression ($conciergeLine.Extent.Text + "`n" + '$conciergeHasPassed = $?')
    if ($LASTEXITCODE -and -not ($conciergeIsChain -and $conciergeHasPassed)) { exit $LASTEXITCODE }
}
exit 0
