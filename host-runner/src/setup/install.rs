pub(crate) fn install(_machine: &crate::Machine, _client: proctor_cli::Client) -> anyhow::Result<proctor_base::Reply> {
    anyhow::bail!("not built yet")
}
pub(crate) fn uninstall(
    _machine: &crate::Machine,
    _client: proctor_cli::Client,
) -> anyhow::Result<proctor_base::Reply> {
    anyhow::bail!("not built yet")
}
