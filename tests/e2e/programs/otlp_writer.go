// Wrote the files of tests/fixtures/otlp with the OpenTelemetry collector's own package, at v0.140.0
// for OTLP 1.9 and at v0.167.0 for the layout of 1.10. Run it as: go run . NAME
package main

import (
	"os"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
)

const start = 1_700_000_000_000_000_000

func main() {
	data := pprofile.NewProfiles()
	tables := data.Dictionary()
	text := func(value string) int32 {
		tables.StringTable().Append(value)
		return int32(tables.StringTable().Len() - 1)
	}
	attribute := func(key string, value any, unit string) int32 {
		entry := tables.AttributeTable().AppendEmpty()
		entry.SetKeyStrindex(text(key))
		entry.SetUnitStrindex(text(unit))
		check(entry.Value().FromRaw(value))
		return int32(tables.AttributeTable().Len() - 1)
	}
	addLine := func(location pprofile.Location, name string, number int64) {
		function := tables.FunctionTable().AppendEmpty()
		function.SetNameStrindex(text(name))
		function.SetFilenameStrindex(text("shop.c"))
		line := location.Lines().AppendEmpty()
		line.SetFunctionIndex(int32(tables.FunctionTable().Len() - 1))
		line.SetLine(number)
	}
	text("")
	tables.AttributeTable().AppendEmpty()
	tables.FunctionTable().AppendEmpty()
	tables.LinkTable().AppendEmpty()
	tables.LocationTable().AppendEmpty()
	tables.MappingTable().AppendEmpty()
	tables.StackTable().AppendEmpty()

	mapping := tables.MappingTable().AppendEmpty()
	mapping.SetMemoryStart(0x1000)
	mapping.SetMemoryLimit(0x9000)
	mapping.SetFileOffset(0x1000)
	mapping.SetFilenameStrindex(text("shop"))
	mapping.AttributeIndices().Append(attribute("process.executable.build_id.gnu", "c0ffee", ""))
	addLine(tables.LocationTable().AppendEmpty(), "main", 30)
	inlined := tables.LocationTable().AppendEmpty()
	addLine(inlined, "add_tax", 4)
	addLine(inlined, "checkout", 12)
	unnamed := tables.LocationTable().AppendEmpty()
	unnamed.SetMappingIndex(1)
	unnamed.SetAddress(0x1234)
	tables.StackTable().AppendEmpty().LocationIndices().Append(2, 1)
	tables.StackTable().AppendEmpty().LocationIndices().Append(3, 1)
	link := tables.LinkTable().AppendEmpty()
	link.SetTraceID(pcommon.TraceID{0: 0xab, 15: 1})
	link.SetSpanID(pcommon.SpanID{0: 0xcd, 7: 2})

	resource := data.ResourceProfiles().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", "shop")
	profiles := resource.ScopeProfiles().AppendEmpty().Profiles()
	profile := func(kind, unit string) pprofile.Profile {
		added := profiles.AppendEmpty()
		added.SampleType().SetTypeStrindex(text(kind))
		added.SampleType().SetUnitStrindex(text(unit))
		added.SetTime(start)
		return added
	}
	sample := func(owner pprofile.Profile, stack int32, attributes ...int32) pprofile.Sample {
		added := owner.Samples().AppendEmpty()
		added.SetStackIndex(stack)
		added.AttributeIndices().Append(attributes...)
		return added
	}

	cpu := profile("samples", "count")
	cpu.PeriodType().SetTypeStrindex(text("cpu"))
	cpu.PeriodType().SetUnitStrindex(text("nanoseconds"))
	cpu.SetPeriod(10_000_000)
	thread := []int32{attribute("thread.id", 7, ""), attribute("thread.name", "caf\u00e9", "")}
	traced := sample(cpu, 1, thread...)
	traced.SetLinkIndex(1)
	traced.TimestampsUnixNano().Append(start+10_000_000, start+20_000_000)
	sample(cpu, 2, thread...).TimestampsUnixNano().Append(start + 900_000_000)

	waits := sample(profile("off_cpu", "nanoseconds"), 2, thread...)
	waits.Values().Append(300, 500)
	waits.TimestampsUnixNano().Append(start+100_000_000, start+200_000_000)

	heap := profile("alloc_space", "By")
	heap.AttributeIndices().Append(attribute("arenas", []any{"small", true, 0.5}, ""))
	sample(heap, 1, attribute("size", 64, "By")).Values().Append(4096)

	bytes, err := (&pprofile.ProtoMarshaler{}).MarshalProfiles(data)
	check(err)
	check(os.WriteFile(os.Args[1]+".otlp", bytes, 0o644))
	bytes, err = (&pprofile.JSONMarshaler{}).MarshalProfiles(data)
	check(err)
	check(os.WriteFile(os.Args[1]+".json", append(bytes, '\n'), 0o644))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
