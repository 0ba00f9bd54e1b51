package indirect

var _ = func() { inTest() }
