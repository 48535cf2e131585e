// Timing, events and graphs of work.

function debounce(action, quietMs) {
  let timer = null;
  return function (...args) {
    clearTimeout(timer);
    timer = setTimeout(() => action.apply(this, args), quietMs);
  };
}

async function retry(attempt, { tries = 3, pauseMs = 100 } = {}) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (failures + 1 >= tries) throw error;
      await new Promise((resolve) => setTimeout(resolve, pauseMs * 2 ** failures));
    }
  }
}

function createEmitter() {
  const listeners = Object.create(null);
  return {
    on(event, listener) {
      (listeners[event] ||= []).push(listener);
    },
    emit(event, payload) {
      for (const listener of listeners[event] || []) listener(payload);
    },
  };
}

function buildOrder(dependencies) {
  const order = [];
  const state = {};
  function visit(target) {
    if (state[target] === 'done') return;
    if (state[target] === 'open') throw new Error('cycle through ' + target);
    state[target] = 'open';
    (dependencies[target] || []).forEach(visit);
    state[target] = 'done';
    order.push(target);
  }
  Object.keys(dependencies).forEach(visit);
  return order;
}

function hopsFrom(neighbours, origin) {
  const hops = new Map([[origin, 0]]);
  // A Map's iterator also visits entries that are added on the way.
  for (const [node, distance] of hops) {
    for (const next of neighbours(node)) {
      if (!hops.has(next)) hops.set(next, distance + 1);
    }
  }
  return hops;
}

module.exports = { debounce, retry, createEmitter, buildOrder, hopsFrom };
