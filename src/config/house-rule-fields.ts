export const NAME = /^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/;
export const API_VERSION = /^([a-z0-9]+([.-][a-z0-9]+)*\/)?v[a-z0-9]+$/;
export const KIND = /^[A-Z][A-Za-z0-9]*$/;
export const RUNBOOK = /^https?:\/\/\S+$/;
