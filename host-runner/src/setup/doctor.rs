pub(crate) fn doctor(_machine: &crate::Machine, _repair: bool, _json: bool) -> anyhow::Result<proctor_base::Reply> {
    anyhow::bail!("not built yet")
}
