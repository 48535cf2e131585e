<template><b>{{ label(count) }}</b></template>
<script>
export function label(count) {
  return count > 9 ? "9+" : String(count);
}
</script>
