pub(crate) fn trust(_machine: &crate::Machine) -> anyhow::Result<proctor_base::Reply> {
    anyhow::bail!("not built yet")
}
