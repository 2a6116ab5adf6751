export type DatabaseCheckId = 'postgres-unhealthy';
